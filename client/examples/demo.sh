#!/bin/sh
# Starts a server on a free port, shows the main queries, and stops it. Usage: demo.sh [BUILD]
set -eu
build=${1:-build}
scratch=$(mktemp -d)
mkfifo "$scratch/ready"
"$build/hitgridd" --listen 127.0.0.1:0 --data "$scratch/data" >"$scratch/ready" 2>"$scratch/log" &
server=$!
trap 'kill $server 2>/dev/null; wait $server; rm -r "$scratch"' EXIT
trap 'exit 1' INT TERM
read -r ready <"$scratch/ready" || { cat "$scratch/log" >&2; exit 1; }
echo "$ready"
export HITGRID_SERVER="${ready##* }"

show() {
    printf '\n# %s\n' "$1"
    shift
    echo "\$ hitgrid $*"
    "$build/hitgrid" "$@"
}

show "A small town: three zones, a tramway and a mast." \
    load town "$(dirname "$0")/town.geojson" --space plane
show "What holds this point?" contains town 12 8
show "A border belongs to both sides." contains town 30 10 --props
show "What is closest within 10? The id, the distance and the closest point." closest town -24 -3 10
show "Where is the park's centroid? Its pond is left out." centroid town park

show "Four towers, by longitude and latitude." \
    load towers "$(dirname "$0")/towers.geojson"
show "A coverage zone for each, reaching 10 km at the most." voronoi towers coverage --range 10000
show "Which tower serves a phone here? In degrees, north would seem nearer." \
    contains coverage 10 60 --props
show "How many metres away is it?" closest towers 10 60

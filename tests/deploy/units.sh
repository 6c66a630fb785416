#!/usr/bin/env bash
# Runs inside a booted Debian that has never seen the checkout.
set -euo pipefail
trap 'echo "FAILED at line $LINENO"; journalctl --no-pager -u hitgridd | tail -n 30' ERR
cd /check
property() { systemctl show --value --property "$1" hitgridd.service; }
ask() { hitgrid --token-file /etc/hitgrid/token "$@"; }
await_restart() { until [ "$(property NRestarts)" = "$1" ] && [ "$(property SubState)" = running ]; do sleep 0.2; done; }

dpkg --install hitgrid_*.deb >/dev/null
systemd-analyze verify --man=no --recursive-errors=yes hitgridd.service hitgridd.socket
systemd-analyze security --threshold=20 hitgridd.service | tail -n 1
systemctl start hitgridd.service
[ "$(systemctl is-enabled hitgridd.socket)" = enabled ]
pid=$(property MainPID)
echo "ready as user $(stat -c %u "/proc/$pid"), with $(awk '/open files/ {print $4}' "/proc/$pid/limits") files"
[ "$(stat -c %u "/proc/$pid")" -ge 61184 ]
[ "$(ask hello | awk '/connections/ {print $2}')" = 10000 ]

[[ "$(hitgrid sets 2>&1 || true)" = *denied* ]]
ask load town town.geojson --space plane
[ "$(ask contains town 12 8)" = market ]
test -s "$(ask backup first.db)"

cc nearest.c $(pkg-config --cflags --libs hitgrid) -o nearest
HITGRID_TOKEN=$(cat /etc/hitgrid/token) ./nearest 127.0.0.1:7420

systemctl stop hitgridd.service
[ "$(property Result)" = success ]
[ "$(ask contains town 12 8)" = market ]
echo "the socket started it again, with its sets"

kill -KILL "$(property MainPID)"
await_restart 1
[ "$(ask contains town 12 8)" = market ]
echo "it came back after SIGKILL"

mkdir /etc/systemd/system/hitgridd.service.d
printf '[Service]\nWatchdogSec=2s\nTimeoutAbortSec=1s\n' >/etc/systemd/system/hitgridd.service.d/quick.conf
echo HITGRID_MAX_ITEMS=777 >/etc/hitgrid/environment
systemctl daemon-reload
systemctl stop hitgridd.service
systemctl start hitgridd.service
[[ "$(ask hello)" = *777* ]]
sleep 5
[ "$(property NRestarts)" = 0 ]
kill -STOP "$(property MainPID)"
await_restart 1
journalctl -u hitgridd | grep 'Watchdog timeout' >/dev/null
[ "$(ask contains town 12 8)" = market ]
echo "the watchdog left it alone while it ran, and restarted it when it hung"
[[ "$(journalctl)" != *"$(cat /etc/hitgrid/token)"* ]]

systemctl stop hitgridd.service
rm /etc/hitgrid/token
if systemctl start hitgridd.service 2>/dev/null; then false; fi
journalctl --sync
journalctl -u hitgridd | grep -o 'hitgridd: error.*holds no token.*' | sed -n 1p

dpkg --purge hitgrid >/dev/null 2>&1
[ "$(systemctl is-active hitgridd.socket)" = inactive ]
test -s /var/lib/private/hitgrid/hitgrid.db
echo "purging stopped it and kept the sets"
touch passed

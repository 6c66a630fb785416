#!/usr/bin/env bash
# Runs inside a booted Debian that has never seen the checkout.
set -euo pipefail
trap 'echo "FAILED at line $LINENO"; journalctl --no-pager -u hitgridd | tail -n 30' ERR
cd /check
property() { systemctl show --value --property "$1" hitgridd.service; }
ask() { hitgrid --token-file /etc/hitgrid/token "$@"; }
await_restart() { until [ "$(property NRestarts)" = "$1" ] && [ "$(property SubState)" = running ]; do sleep 0.2; done; }
states() { echo $(systemctl is-enabled hitgridd.{socket,service}; systemctl is-active hitgridd.{socket,service}); }
install_package() { dpkg --install hitgrid_*.deb >/dev/null; }
# So that the many starts here do not count as a server that keeps dying.
forget_starts() { systemctl reset-failed hitgridd.service; }

install_package
[ "$(states)" = "enabled enabled active active" ]
systemd-analyze verify --man=no --recursive-errors=yes hitgridd.service hitgridd.socket
systemd-analyze security --threshold=20 hitgridd.service | tail -n 1
pid=$(property MainPID)
echo "ready as user $(stat -c %u "/proc/$pid"), with $(awk '/open files/ {print $4}' "/proc/$pid/limits") files"
[ "$(stat -c %u "/proc/$pid")" -ge 61184 ]
[ "$(ask hello | awk '/connections/ {print $2}')" = 10000 ]

[[ "$(hitgrid sets 2>&1 || true)" = *denied* ]]
ask load town town.geojson --space plane
[ "$(ask contains town 12 8)" = market ]
test -s "$(ask backup first.db)"

grep -q libtcmalloc "/proc/$pid/maps"
ls -l "/proc/$pid/fd" | grep statm >/dev/null
[ "$(cat "/proc/$pid"/task/*/stat | awk '{print $19}' | sort -u | wc -l)" -gt 1 ]
[ "$(property TasksMax)" = infinity ] || [ "$(property TasksMax)" -ge 512 ]
echo "in the sandbox it has tcmalloc, reads its resident size, lowers priorities and may start threads"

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

manual=/check/operations.md
restore=$(sed -n '/^    sudo systemctl stop/,/^$/{s/sudo //;p}' $manual)
for round in 1 2; do
    ask backup nightly.db >/dev/null
    ask create "after$round" >/dev/null
    bash -c "$restore" >/dev/null
    [ "$(ask sets)" = town ]
done
if bash -c "${restore/nightly/missing}" >/dev/null 2>&1; then false; fi
[ "$(states)" = "enabled enabled inactive inactive" ]
systemctl start hitgridd.service
[ "$(ask sets)" = town ]
echo "the manual's restore worked twice, and one that failed did not start the server"

forget_starts
pid=$(property MainPID)
install_package
[ "$(states)" = "enabled enabled active active" ]
[ "$(property MainPID)" != "$pid" ]
dpkg --remove hitgrid >/dev/null
[ "$(systemctl is-active hitgridd.socket)" = inactive ]
install_package
[ "$(states)" = "enabled enabled active active" ]
[ "$(ask contains town 12 8)" = market ]
echo "an upgrade restarted it, and it came back after a remove and a reinstall"

systemctl --quiet disable --now hitgridd.socket hitgridd.service
install_package 2>/dev/null
dpkg --remove hitgrid >/dev/null 2>&1
install_package 2>/dev/null
[ "$(states)" = "disabled disabled inactive inactive" ]
# As after a package that did not use deb-systemd-helper.
rm -r /var/lib/systemd/deb-systemd-helper-enabled/hitgridd.*
install_package 2>/dev/null
[ "$(states)" = "disabled disabled inactive inactive" ]
systemctl --quiet enable --now hitgridd.service
echo "units that were disabled stayed so"

mkdir /etc/systemd/system/hitgridd.service.d
echo a-token-for-readers >/etc/hitgrid/read
{ echo '[Service]' && grep '^| Read tokens' $manual | grep -o '`[A-Za-z]*=[^`]*' | tr -d '`'; } \
    >/etc/systemd/system/hitgridd.service.d/read.conf
# The systemd of Ubuntu 22.04 does not know this specifier.
if grep %d /etc/systemd/system/hitgridd.service.d/read.conf; then false; fi
systemctl daemon-reload
systemctl restart hitgridd.service
[ "$(hitgrid --token-file /etc/hitgrid/read contains town 12 8)" = market ]
[[ "$(hitgrid --token-file /etc/hitgrid/read drop town 2>&1 || true)" = *denied* ]]
echo "the manual's read token reads, and cannot write"

forget_starts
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
[ -z "$(find /etc/systemd/system -type l -name 'hitgridd.*')" ]
echo "purging stopped it and kept the sets"
touch passed

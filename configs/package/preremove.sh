#!/bin/sh
# dpkg passes "remove", and rpm 0, unless this is an upgrade.
set -e

case $1 in
remove | 0) ;;
*) exit 0 ;;
esac

if [ -d /run/systemd/system ]; then
	systemctl stop filterd.socket filterd.service || true
fi
if [ "$1" = 0 ]; then
	systemctl disable filterd.socket filterd.service || true
fi
echo "filterd: take the milter out of Postfix's main.cf, or Postfix will defer all mail" >&2

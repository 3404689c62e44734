#!/bin/sh
set -e

if [ "$1" = purge ]; then
	if command -v deb-systemd-helper >/dev/null; then
		deb-systemd-helper purge filterd.service >/dev/null
	fi
	rm -rf /var/cache/filterd /etc/systemd/system/sockets.target.wants/filterd.socket
	# Mail that waits for review exists nowhere else.
	if [ -d /var/lib/filterd ] && ! rmdir /var/lib/filterd 2>/dev/null; then
		echo "filterd: kept /var/lib/filterd, which may hold mail; delete it when you are sure" >&2
	fi
fi
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload
fi

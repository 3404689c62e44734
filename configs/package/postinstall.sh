#!/bin/sh
# dpkg passes "configure" and any earlier version; rpm, the number installed.
set -e

case $1 in
configure | 1 | 2) systemd-sysusers filterd.conf ;;
*) exit 0 ;;
esac

# Debian enables and starts a new service, and remembers the operator's choice.
# Elsewhere the machine's presets decide.
if [ "$1" = configure ] && command -v deb-systemd-helper >/dev/null; then
	if deb-systemd-helper --quiet was-enabled filterd.service; then
		deb-systemd-helper enable filterd.service >/dev/null
	fi
elif [ "$1" = 1 ]; then
	systemctl preset filterd.service || true
fi

[ -d /run/systemd/system ] || exit 0
systemctl daemon-reload

# A daemon that cannot start defers all mail, so the old one is better left running.
if ! /usr/bin/filterd check >/dev/null; then
	echo "filterd: correct the configuration, then run: systemctl restart filterd" >&2
elif [ "$1" = configure ] && command -v deb-systemd-invoke >/dev/null; then
	deb-systemd-invoke restart filterd.service || true
else
	systemctl try-restart filterd.service || true
fi

#!/usr/bin/env bash
# Packs the release build under TARGET into a .deb, and prints its path. Run it from the top of the checkout.
set -euo pipefail
umask 022
built=$(realpath "$1")/release
out=$(realpath "$1")/package
tree=$out/debian/toolroom
rm -rf "$out"

install -D -t "$tree/usr/bin" "$built/toolroom" "$built/toolroom-desktop"
share() { install -D -m 644 "$1" "$tree/usr/share/$2"; }
share src-tauri/package/toolroom.desktop applications/toolroom.desktop
share icons/icon.svg icons/hicolor/scalable/apps/toolroom.svg
for size in 32x32 256x256; do share "icons/$size.png" "icons/hicolor/$size/apps/toolroom.png"; done
for page in README.md docs/*; do share "$page" "doc/toolroom/$page"; done
"$built/toolroom" completions bash | share /dev/stdin bash-completion/completions/toolroom
"$built/toolroom" completions zsh | share /dev/stdin zsh/vendor-completions/_toolroom
"$built/toolroom" completions fish | share /dev/stdin fish/vendor_completions.d/toolroom.fish

version=$("$built/toolroom" --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)
mkdir "$tree/DEBIAN"
# dpkg-shlibdeps works only beside a debian/control, whatever that holds.
printf 'Source: toolroom\n\nPackage: toolroom\nArchitecture: any\n' >"$out/debian/control"
libraries=$(cd "$out" && dpkg-shlibdeps -O "$tree"/usr/bin/* | cut -d = -f 2-)
cat >"$tree/DEBIAN/control" <<TEXT
Package: toolroom
Version: $version
Architecture: $architecture
Maintainer: Toolroom
Section: devel
Priority: optional
Installed-Size: $(du -sk "$tree/usr" | cut -f 1)
Depends: $libraries, ca-certificates
Recommends: xdg-utils
Suggests: gnome-keyring
Description: workbench for designing LLM tools
 Edit tool schemas, step the tool cycle by hand, see the exact request for each
 provider and what it costs, and measure how models choose among the tools.
TEXT
deb=$out/toolroom_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zgzip --build "$tree" "$deb" >/dev/null
echo "$deb"

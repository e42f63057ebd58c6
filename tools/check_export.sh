#!/usr/bin/env bash
# Exports a figure to a clean folder, draws it in Godot or Bevy, and compares the pictures with ours.
#   tools/check_export.sh godot|bevy [MODEL]
# GODOT is the Godot 4 editor, if that is not `godot` on the PATH. Bevy is built once, in BEVY_TARGET_DIR.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
. "$root/tools/packages.sh"

engine=${1:-}
if [ "$engine" != godot ] && [ "$engine" != bevy ]; then
    echo "usage: $0 godot|bevy [MODEL]" >&2
    exit 2
fi
if [ "$engine" = godot ] && ! command -v "${GODOT:-godot}" >/dev/null; then
    echo "Godot is not installed. Put version 4.6 or later on the PATH as godot, or name it in GODOT." >&2
    exit 1
fi

need_to_build_and_draw
display=()
if [ "$engine" = godot ] && [ "$(uname)" = Linux ]; then
    need_for_a_window
    need "has_library libGL.so.1" libgl1 mesa-libGL mesa
    need "command -v xvfb-run" xvfb xorg-x11-server-Xvfb xorg-server-xvfb
    need "command -v xauth" xauth xorg-x11-xauth xorg-xauth
    display=(xvfb-run --auto-servernum --server-args "-screen 0 1280x800x24")
fi
install_missing

mkdir -p "$root/target"
EXPORT_FOLDER=$(mktemp -d "$root/target/export.XXXXXX")
EXPORT_MODEL=${2:+$(realpath "$2")}
BEVY_TARGET_DIR=${BEVY_TARGET_DIR:-$root/target/bevy}
export EXPORT_FOLDER EXPORT_MODEL BEVY_TARGET_DIR
echo "The project and its pictures go to $EXPORT_FOLDER/$engine"
"${display[@]}" cargo test --locked --manifest-path "$root/Cargo.toml" -p ae3d-impostor --lib -- \
    --ignored --nocapture "engines::$engine"

#!/usr/bin/env bash
# Runs every test of the workspace, first installing what they need. Arguments go to cargo test.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
. "$root/tools/packages.sh"

need_to_build_and_draw
if [ "$(uname)" = Linux ]; then
    need_for_a_window
    need 'has_manifest icd.d "lvp_icd*.json"' mesa-vulkan-drivers mesa-vulkan-drivers vulkan-swrast
    need "has_manifest explicit_layer.d VkLayer_khronos_validation.json" \
        vulkan-validationlayers vulkan-validation-layers vulkan-validation-layers
    need "command -v Xvfb" xvfb xorg-x11-server-Xvfb xorg-server-xvfb
    need "command -v ffmpeg" ffmpeg ffmpeg-free ffmpeg
    need "command -v xdotool" xdotool xdotool xdotool
    need "command -v chromium || command -v chromium-browser || command -v google-chrome" \
        chromium chromium chromium
    need "command -v npm" npm npm npm
fi
install_missing

# The export for three.js is tested with the version that it asks for.
if [ -z "${THREE_JS:-}" ] && command -v npm >/dev/null; then
    version=$(sed -n 's/.*"three": "\([^"]*\)".*/\1/p' "$root/impostor/templates/three/package.json")
    grep -qsF "\"version\": \"$version\"" "$root/target/three/node_modules/three/package.json" ||
        npm install --prefix "$root/target/three" --no-save --no-audit --no-fund --ignore-scripts "three@$version" >&2
fi

cargo_test=(cargo test --workspace --locked --no-fail-fast --manifest-path "$root/Cargo.toml")
"${cargo_test[@]}" "$@"

# Tests that need more than this script installs are ignored above, and run here if it is there.
# TEST_MODELS is a folder of real models, RAY_DRIVER the manifest of a Vulkan driver that traces rays, and
# VULKAN_TOOLS a prefix that has a current spirv-val and validation layer. Godot and Bevy are left to check_export.sh.
if [ -n "${TEST_MODELS:-}" ]; then
    "${cargo_test[@]}" --tests -- --ignored --skip rays:: --skip valid_spirv --skip engines::
fi
if [ -n "${RAY_DRIVER:-}" ]; then
    VK_DRIVER_FILES=$RAY_DRIVER "${cargo_test[@]}" --lib -- --ignored rays::
fi
if [ -n "${VULKAN_TOOLS:-}" ]; then
    PATH=$PATH:$VULKAN_TOOLS/bin "${cargo_test[@]}" --lib -- --ignored valid_spirv
    VK_LAYER_PATH=$VULKAN_TOOLS/share/vulkan/explicit_layer.d LD_LIBRARY_PATH=$VULKAN_TOOLS/lib \
        "${cargo_test[@]}" --tests -- tests::references:: tests::materials:: crowds_of_every_small_size a_window_flies
fi

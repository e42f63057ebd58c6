#!/usr/bin/env bash
# Cross-compiles for Windows with MinGW, and runs the result under Wine. It has been run on Debian 12.
#
#   tools/wine.sh                   the simulation's tests, and then each program at its main job
#   tools/wine.sh cargo ARGUMENTS   any cargo command, such as `run --bin ae3d -- inspect Fox.glb`
#
# The main thread gets the 1 MiB of stack that it has with Microsoft's linker.
set -eu
cd "$(dirname "$0")/.."
root=$PWD
triple=x86_64-pc-windows-gnu
home=$root/target/wine

install_tools() {
    . tools/packages.sh
    need_to_build_and_draw
    need "command -v wine" "wine wine64" wine wine
    need "command -v x86_64-w64-mingw32-g++" g++-mingw-w64-x86-64-posix mingw64-gcc-c++ mingw-w64-gcc
    need "command -v Xvfb" xvfb xorg-x11-server-Xvfb xorg-server-xvfb
    need "command -v xdotool" xdotool xdotool xdotool
    install_missing
}

# Where rustup cannot add the target, its standard library is built from conda-forge's copy of the source.
find_standard_library() {
    build_std=()
    [ ! -d "$(rustc --print target-libdir --target $triple)" ] || return 0
    if [ ! -d "$home/rust" ]; then
        rustup target add $triple 2>/dev/null && return
        local version
        read -r _ version _ < <(rustc --version)
        micromamba create -q -y --no-deps -c conda-forge -p "$home/rust" "rust-src=$version"
        cp -a "$(rustc --print sysroot)/." "$home/rust"
    fi
    export PATH=$home/rust/bin:$PATH RUSTC_BOOTSTRAP=1
    build_std=(-Zbuild-std)

    local libraries=$home/rust/lib/rustlib object
    mkdir -p "$libraries/$triple/lib"
    for object in rsbegin rsend; do
        [ -f "$libraries/$triple/lib/$object.o" ] ||
            rustc "$libraries/src/rust/library/rtstartup/$object.rs" --target $triple --emit "obj=$libraries/$triple/lib/$object.o"
    done
}

# The programs need MinGW's own libraries. Rust's also imports ProcessPrng, which Wine lacks before version 9.
gather_libraries() {
    local folder=$home/libraries name
    export WINEPATH=Z:$folder
    [ ! -d "$folder" ] || return 0
    mkdir -p "$folder"
    for name in libstdc++-6 libgcc_s_seh-1 libwinpthread-1; do
        cp "$(x86_64-w64-mingw32-g++ -print-file-name=$name.dll)" "$folder"
    done
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$folder/forward.def"
    x86_64-w64-mingw32-gcc -shared "$folder/forward.def" -o "$folder/bcryptprimitives.dll"
}

cross_cargo() {
    cargo "$1" "${build_std[@]}" --target $triple --target-dir "$home/target" "${@:2}"
}

run() {
    echo "== $*"
    wine "$home/target/$triple/debug/$1.exe" "${@:2}"
}

# until_true SECONDS COMMAND...
until_true() {
    local deadline=$((SECONDS + $1))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { echo "timed out: ${*:2}" >&2; exit 1; }
        sleep 0.5
    done
}

# A window is resized, saves a picture when F2 is pressed, and quits with Esc.
check_the_window() {
    run zombie_city doorway.pack --width 320 --height 200 --quality low --snapshot window.png --perf >window.txt &
    local program=$! window
    until_true 600 xdotool search --name 'zombie_city: .* fps'
    window=$(xdotool search --name 'zombie_city: .* fps')
    xdotool windowsize --sync "$window" 500 330 windowfocus --sync "$window" sleep 2 key F2
    until_true 120 test -s zombie_city_001.png
    xdotool key Escape
    wait $program
    grep 'width=500 height=330' window.txt
}

check_the_programs() {
    rm -rf "$home/run"
    mkdir "$home/run"
    cd "$home/run"
    Xvfb -displayfd 1 -screen 0 1024x768x24 -nolisten tcp >display &
    # shellcheck disable=SC2064
    trap "kill $!" EXIT
    until_true 20 test -s display
    DISPLAY=:$(cat display)
    export DISPLAY

    cp "$root/examples/doorway.toml" .
    run bake_impostor --angles 8 --elevations 2 --frames 4 -o zombie.png --verify
    run ae3d pack doorway.toml -o doorway.pack
    run zombie_city doorway.pack --hidden --width 320 --height 200 --frames 3 --snapshot hidden.png --trace run.json
    run ae3d timeline run.json -o run.html
    check_the_window
    echo "All ran. Their pictures are in $PWD"
}

install_tools
mkdir -p "$home"
export WINEPREFIX=$home/prefix WINEDEBUG=-all CARGO_INCREMENTAL=0
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS="-C link-arg=-Wl,--stack,1048576"
find_standard_library
gather_libraries

if [ "${1:-}" = cargo ]; then
    cross_cargo "${@:2}"
else
    # Wine 8 cannot rename over a file that is open, as Windows 10 can.
    cross_cargo test --locked --no-fail-fast -p ae3d -p ae3d-crowd -p ae3d-physics -p ae3d-data \
        --test crowd --test physics --test data --test engine -- --skip city:: --skip profiling:: \
        --skip a_pack_that_is_open
    check_the_programs
fi

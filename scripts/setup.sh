# What the scripts share: the Debian packages that jfrkit needs, installing them, and building.
# shellcheck shell=bash disable=SC2034

# PACKAGE:COMMAND is not needed where COMMAND is on PATH, however it came there.
BUILD_PACKAGES=(gcc:cc libc6-dev cmake:cmake ninja-build:ninja pkg-config:pkg-config
    zlib1g-dev liblz4-dev libzstd-dev libxxhash-dev libdeflate-dev libpcre2-dev
    libprotobuf-c-dev protobuf-c-compiler:protoc-c libiberty-dev libsqlite3-dev
    libarchive-dev nettle-dev liblzma-dev libbz2-dev libisal-dev esbuild:esbuild)
JDK_PACKAGE=default-jdk-headless:javac
TEST_PACKAGES=("$JDK_PACKAGE" libcmocka-dev python3:python3 g++:c++ lz4:lz4 zstd:zstd zip:zip time
    libjemalloc2 libtcmalloc-minimal4 tomcat10-common)

PROJECT_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() {
    echo "${0##*/}: $*" >&2
}

fail() {
    say "$@"
    exit 1
}

have() {
    command -v "$1" >/dev/null
}

is_installed() {
    [[ $1 == *:* ]] && have "${1#*:}" && return
    dpkg-query --show --showformat='${db:Status-Status}\n' "${1%:*}" 2>/dev/null |
        grep -x installed >/dev/null
}

# install_packages PACKAGE[:COMMAND]...
install_packages() {
    local entry missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq
        -o DPkg::Lock::Timeout=300)
    for entry; do
        is_installed "$entry" || missing+=("${entry%:*}")
    done
    ((${#missing[@]})) || return 0
    if ! have apt-get; then
        say "there is no apt-get here. If the build fails, install the like of: ${missing[*]}"
        return 0
    fi
    if ((EUID != 0)); then
        have sudo || fail "there is no sudo here. As root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "installing the missing packages: ${missing[*]}"
    # One unreachable source fails the update, though the packages may come from another.
    "${apt[@]}" update >&2 || say "apt-get update failed; trying with the lists at hand"
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null ||
        fail "could not install: ${missing[*]}"
}

# build PRESET, into build/PRESET
build() {
    (cd "$PROJECT_ROOT" && cmake --preset "$1" && cmake --build --preset "$1")
}

# What the scripts that build for another system share. Its packages are unpacked into a folder of
# the cache, so the machine's own list of architectures stays as it is. Read setup.sh first.
# shellcheck shell=bash disable=SC2034

FOREIGN_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/jfrkit-foreign

# unpack_packages FOLDER ARCHITECTURE SUITE PACKAGE...: without what they depend on. SUITE is a
# release of Debian, which is taken from the machine's own mirror.
unpack_packages() {
    local folder=$1 architecture=$2 suite=$3 state=$1.apt mirror package link
    shift 3
    [[ $(cat "$folder/.packages" 2>/dev/null) == "$*" ]] && return
    say "unpacking $suite's packages for $architecture into $folder"
    # shellcheck disable=SC2016 # apt fills it in.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$') ||
        fail "apt knows of no Debian mirror here"
    rm -rf "$folder" "$state"
    mkdir -p "$folder" "$state/lists/partial"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
        >"$state/sources.list"
    local apt=(apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
        -o "Dir::State=$state" -o Dir::State::status=/dev/null -o "Dir::Cache=$state"
        -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
        -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none)
    (cd "$state" && "${apt[@]}" update && "${apt[@]}" download "$@") >&2 ||
        fail "could not download: $*"
    mkdir -p "$folder/usr/lib"
    ln -s usr/lib "$folder/lib"
    for package in "$state"/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$folder"
    done
    while IFS= read -r link; do
        ln -sfn "$folder$(readlink "$link")" "$link"
    done < <(find "$folder" -type l -lname '/*')
    rm -rf "$state"
    echo "$*" >"$folder/.packages"
}

# The -dev packages of the libraries that jfrkit links, one a line.
library_packages() {
    printf '%s\n' "${BUILD_PACKAGES[@]}" | grep -e '-dev$' | grep -vx libc6-dev
}

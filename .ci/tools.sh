# Installs what CI needs beyond the README's commands, and exports where it is. What Debian lacks
# comes from conda-forge, and is kept outside the checkout for the next run.
# shellcheck shell=bash

CI_PACKAGES=(ccache:ccache git:git make:make file:file dpkg-dev clang-format-14 clang-tidy-14
    shellcheck:shellcheck openjdk-17-jre-zero nodejs:node npm:npm chromium:chromium firefox-esr:firefox-esr mandoc:mandoc zsh:zsh
    libtomcat10-embed-java)
CI_CACHE=${JFRKIT_CI_CACHE:-${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/jfrkit-ci}

# conda_prefix SPEC...: prints the folder of an environment that has these packages.
conda_prefix() {
    local prefix
    prefix=$CI_CACHE/${1%%=*}-$(cksum <<<"$*" | cut -d' ' -f1)
    if [[ ! -e $prefix/complete ]]; then
        have micromamba || fail "micromamba is missing, and CI needs it to install $* from" \
            "conda-forge. Put it on PATH, or run scripts/test, which does without."
        say "installing from conda-forge: $*"
        rm -rf "$prefix"
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2 ||
            fail "could not install: $*"
        touch "$prefix/complete"
    fi
    echo "$prefix"
}

# jdk_home VERSION: prints the home of an installed JDK of that version, or installs one.
jdk_home() {
    local home
    for home in /usr/lib/jvm/*; do
        if [[ -x $home/bin/javac ]] && grep -qsE "^JAVA_VERSION=\"(1\.)?$1[.\"]" "$home/release"; then
            echo "$home"
            return
        fi
    done
    home=$(conda_prefix "openjdk=$1") || return
    dirname "$(dirname "$(readlink -f "$home/bin/javac")")"
}

install_jdks() {
    local version variable home
    for version in 8 11 17 21 25; do
        variable=JDK${version}_HOME
        home=${!variable:-$(jdk_home "$version")} || return
        export "$variable=$home"
    done
}

# Only the named programs come onto PATH: an environment also has its own python, compilers and
# libraries, which the build must not find.
install_programs() {
    local linters go duckdb otlp bin=$PROJECT_ROOT/build/ci/bin
    linters=$(conda_prefix ruff=0.16 mypy=2.3) || return
    go=$(conda_prefix go-nocgo) || return
    duckdb=$(conda_prefix duckdb-cli) || return
    otlp=$(conda_prefix opentelemetry-proto) || return
    mkdir -p "$bin"
    ln -sf "$linters"/bin/{ruff,mypy} "$go/bin/go" "$duckdb/bin/duckdb" "$bin"
    export PATH=$bin:$PATH JFRKIT_OTLP_PYTHON=$otlp/bin/python
}

# Prints the Python that has the consumers of Arrow streams, and Spark.
arrow_python() {
    local prefix
    prefix=$(conda_prefix python=3.12 pip pyarrow pandas polars python-duckdb pyspark) || return
    echo "$prefix/bin/python"
}

# Neither Debian nor conda-forge has OpenTelemetry's Java API by itself, but Trino ships it.
opentelemetry_classpath() {
    local prefix jars
    prefix=$(conda_prefix trino-server=434 --no-deps) || return
    jars=("$prefix"/opt/trino-server/lib/opentelemetry-{api,context}-[0-9]*.jar)
    echo "${jars[0]}:${jars[1]}"
}

install_tools() {
    install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" "${CI_PACKAGES[@]}" &&
        install_jdks && install_programs && npm ci --no-audit --no-fund
}

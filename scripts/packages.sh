# shellcheck shell=bash
# Sourced by the other scripts: what they need, and how it is installed.

build_packages=(gcc g++ libc6-dev meson ninja-build pkg-config libhwloc-dev libbenchmark-dev
    libjansson-dev libpopt-dev zlib1g-dev libhdf5-dev)
report_packages=(python3-matplotlib)
test_packages=(python3 binutils libcmocka-dev libsimde-dev libsiconos-numerics-dev libbox2d-dev
    libchipmunk-dev clang libomp-dev libclang-rt-dev chromium cmake groff-base lammps-examples
    libbenchmark-tools locales python3-h5py python3-scipy valgrind)
if [[ $(uname -m) == x86_64 ]]; then
    test_packages+=(qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
fi
lint_packages=(git clang-format clang-tidy shellcheck mypy)

can_build() {
    command -v meson >/dev/null && command -v ninja >/dev/null &&
        pkg-config --exists hwloc benchmark jansson popt zlib 2>/dev/null &&
        command -v "${CC:-cc}" >/dev/null && command -v "${CXX:-c++}" >/dev/null
}

is_installed() {
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

list_and_stop() {
    cat >&2 <<END
Carom needs these packages (Debian's names), and cannot install them here:
  $*
Install them, or get what the build needs from conda-forge, which takes no root:
  conda env create -f environment.yml && conda activate carom
END
    exit 2
}

install_packages() {
    local package missing=() as_root=()
    command -v apt-get >/dev/null || list_and_stop "$@"
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing: ${missing[*]}" >&2
    if ((EUID != 0)); then
        as_root=(sudo)
        { command -v sudo >/dev/null && { sudo -n true 2>/dev/null || sudo -v; }; } ||
            list_and_stop "${missing[@]}"
    fi
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# install_for_build [PACKAGE...]: the others come along only if something must be installed.
install_for_build() {
    can_build || install_packages "${build_packages[@]}" "$@"
}

# In a conda environment nothing is installed, and what is missing is skipped by name.
uses_system_packages() {
    [[ -z ${CONDA_PREFIX:-} ]] || [[ $(command -v meson) != "$CONDA_PREFIX"/* ]]
}

install_for_tests() {
    if uses_system_packages; then
        install_packages "${build_packages[@]}" "${report_packages[@]}" "${test_packages[@]}" \
            "${lint_packages[@]}"
    fi
}

# Debian 12 has neither ruff nor actionlint, so they go into .tools.
install_for_lint() {
    if uses_system_packages; then
        install_packages "${lint_packages[@]}"
    fi
    PATH=$PATH:$PWD/.tools/bin
    command -v ruff >/dev/null && command -v actionlint >/dev/null && return
    local manager
    for manager in micromamba mamba conda; do
        if command -v "$manager" >/dev/null; then
            echo "Installing: ruff and actionlint, into .tools" >&2
            rm -rf .tools
            "$manager" create -q -y -p "$PWD/.tools" -c conda-forge ruff actionlint >&2
            return
        fi
    done
    command -v ruff >/dev/null && return
    echo "Installing: ruff, into .tools" >&2
    install_packages python3-venv
    python3 -m venv .tools && .tools/bin/pip install -q ruff
}

# configure FOLDER [ARGUMENT...]: a folder that exists takes only the -D options.
configure() {
    local folder=$1 log argument command=(setup "$@")
    if [[ -f $folder/build.ninja ]]; then
        command=(configure "$folder")
        for argument; do
            [[ $argument == -D* ]] && command+=("$argument")
        done
    fi
    log=$(meson "${command[@]}" 2>&1) || {
        echo "$log" >&2
        return 1
    }
}

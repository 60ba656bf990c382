# shellcheck shell=bash
# Sourced by the other scripts: what they need, and how it is installed.
# shellcheck source=scripts/steps.sh
source "$(dirname "${BASH_SOURCE[0]}")/steps.sh"

build_packages=(gcc g++ libc6-dev meson ninja-build pkg-config libhwloc-dev libbenchmark-dev
    libjansson-dev libpopt-dev zlib1g-dev libicu-dev libglib2.0-dev libhdf5-dev libsuitesparse-dev)
build_modules=(hwloc benchmark jansson popt zlib icu-uc glib-2.0) # as pkg-config names them
report_packages=(python3-matplotlib python3-jinja2)
test_packages=(python3 binutils libcmocka-dev libsimde-dev libsiconos-numerics-dev libbox2d-dev
    libchipmunk-dev clang libomp-dev libclang-rt-dev chromium cmake groff-base lammps-examples
    libbenchmark-tools libfclib-dev locales python3-h5py python3-scipy valgrind)
test_packages+=(python3-dev python3-mesonpy python3-numpy python3-pandas python3-venv libbullet-dev
    python3-jsonschema libopenmpi-dev openmpi-bin)
if [[ $(uname -m) == x86_64 ]]; then
    test_packages+=(qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
fi
lint_packages=(git clang-format clang-tidy shellcheck mypy)

can_build() {
    command -v meson >/dev/null && command -v ninja >/dev/null &&
        pkg-config --exists "${build_modules[@]}" 2>/dev/null &&
        command -v "${CC:-cc}" >/dev/null && command -v "${CXX:-c++}" >/dev/null
}

is_installed() {
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

list_and_stop() {
    echo "Carom needs these packages (Debian's names), and cannot install them here:" >&2
    echo "  $*" >&2
    suggest_conda
    exit 2
}

can_install_unasked() {
    command -v apt-get >/dev/null && { ((EUID == 0)) || sudo -n true 2>/dev/null; }
}

apt_install() {
    local as_root=() lighter=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -q || return
    # This meets a need of matplotlib's for which apt would choose SciPy, and 340 MB with it.
    if [[ " $* " == *" python3-matplotlib "* ]] && apt-cache show python3-munkres >/dev/null; then
        lighter=(python3-munkres)
    fi
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -q -y --no-install-recommends "${lighter[@]}" "$@"
}

install_packages() {
    local package missing=()
    command -v apt-get >/dev/null || list_and_stop "$@"
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Missing packages: ${missing[*]}" >&2
    can_install_unasked || { command -v sudo >/dev/null && sudo -v; } || list_and_stop "${missing[@]}"
    step Installing apt_install "${missing[@]}" || return 2
}

install_for_build() {
    can_build || install_packages "${build_packages[@]}"
}

# A run goes on without its report, so its packages alone are not worth a password or a failure.
install_for_run() {
    if ! can_build; then
        install_packages "${build_packages[@]}" "${report_packages[@]}"
    elif uses_system_packages && ! can_draw && can_install_unasked; then
        install_packages "${report_packages[@]}" || true
    fi
}

can_draw() {
    python3 -c 'import importlib.util as u; exit(not all(map(u.find_spec, ["matplotlib", "jinja2"])))' 2>/dev/null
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

# install_from_conda FOLDER PACKAGE...: fails at once if there is no conda of any kind.
install_from_conda() {
    local folder=$PWD/$1 manager
    shift
    manager=$(type -P micromamba mamba conda | head -1) || true
    [[ -n $manager ]] || return 1
    rm -rf "$folder"
    step "Installing $*" "$manager" create -y -p "$folder" -c conda-forge "$@"
}

# Debian 12 has neither ruff nor actionlint, so they go into .tools.
install_for_lint() {
    if uses_system_packages; then
        install_packages "${lint_packages[@]}"
    fi
    PATH=$PATH:$PWD/.tools/bin
    command -v ruff >/dev/null && command -v actionlint >/dev/null && return
    install_from_conda .tools ruff actionlint && return
    command -v ruff >/dev/null && return
    install_packages python3-venv
    python3 -m venv .tools && step "Installing ruff" .tools/bin/pip install ruff
}

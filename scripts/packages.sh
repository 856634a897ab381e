# shellcheck shell=bash
# What ./run needs installed, and how it gets it: by apt as root or through sudo, else in a conda
# environment under .conda, else by telling the user.

balancer_packages="g++ cmake ninja-build pkg-config libboost1.81-dev rapidjson-dev libhwy-dev libtomlplusplus-dev
  libcli11-dev libfmt-dev"
declare -A debian_packages=(
  [balancer]=$balancer_packages
  [build]="$balancer_packages libeigen3-dev libnlopt-dev libsqlite3-dev libmd-dev libnetcdf-dev
    libarchive-dev libbson-dev libcurl4-gnutls-dev zlib1g-dev
    libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev ca-certificates nodejs npm"
  [test]="python3 python3-pytest python3-numpy python3-netcdf4 python3-prometheus-client python3-jsonschema procps
    python3-pandas python3-bson python3-bson-ext python3-pymongo ruby"
  [system]="slurmctld slurmd slurm-client munge openssh-server openssh-client iproute2 libjemalloc2 chromium qemu-user
    libopenmpi-dev openmpi-bin nginx haproxy
    python3-pip python3-setuptools python3-wheel dpkg-dev file patchelf zsh fish"
  [package]="dpkg-dev file patchelf python3-pip python3-setuptools python3-wheel ruby"
  [clang]="clang-22 llvm-22 libclang-rt-22-dev libomp-22-dev"
  [bench]="haproxy wrk chromium slurmctld slurmd slurm-client munge openssh-server openssh-client iproute2"
  [lint]="git clang-format-19 clang-tidy-22 libomp-22-dev libopenmpi-dev shellcheck flake8 mypy rubocop"
)

# The tests run their own copies of these, so installing them must not start them, now or at the next boot.
declare -A services=([slurmctld]=slurmctld [slurmd]=slurmd [munge]=munge [nginx]=nginx [haproxy]=haproxy
  [openssh-server]="ssh ssh.socket")

python=python3
as_root=(env)
((EUID == 0)) || as_root=(sudo)

is_installed() {
  case $1 in
    nodejs) command -v node >/dev/null ;; # Node often comes from elsewhere, with npm inside.
    npm) command -v npm >/dev/null ;;
    libcurl4-gnutls-dev) pkg-config --exists libcurl 2>/dev/null ;; # Its flavours exclude each other.
    libboost1.81-dev) grep -qsE 'define BOOST_VERSION 1(08[1-9]|09|[1-9])' /usr/include/boost/version.hpp ;;
    *) [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ;;
  esac
}

# Asks for a password only at a terminal, and only of someone who may use sudo.
can_use_apt() {
  command -v apt-get >/dev/null || return
  ((EUID == 0)) && return
  command -v sudo >/dev/null || return
  sudo -n true 2>/dev/null || { [[ -t 0 && " $(id -nG) " =~ \ (sudo|admin|wheel)\  ]] && sudo -v; }
}

# Debian starts a daemon on installing it, unless this file forbids that. One that is there already stays.
without_services() (
  policy=/usr/sbin/policy-rc.d
  if [[ ! -e $policy ]]; then
    trap '"${as_root[@]}" rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install /dev/stdin "$policy"
  fi
  "$@"
)

install_with_apt() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq) packages=("$@") package service
  echo "Installing: ${packages[*]}" >&2
  "${as_root[@]}" "${apt[@]}" update >&2
  # Systems after Debian 12 have a later Boost as their default.
  apt-cache show libboost1.81-dev &>/dev/null || packages=("${packages[@]/libboost1.81-dev/libboost-dev}")
  without_services "${as_root[@]}" "${apt[@]}" install --yes --no-install-recommends "${packages[@]}" >&2
  for package in "$@"; do
    for service in ${services[$package]-}; do "${as_root[@]}" systemctl --quiet disable "$service" &>/dev/null || true; done
  done
}

# Installing Grid Engine would set up a cluster and a mail server, so the tests run it from its packages' files.
unpack_grid_engine() (
  [[ ! -d build/gridengine ]] && command -v apt-get >/dev/null || exit 0
  rm -rf build/gridengine.new && mkdir -p build/gridengine.new && cd build/gridengine.new || exit
  download() { apt-get -qq download gridengine-{common,client,exec,master} >&2; }
  download || { can_use_apt && "${as_root[@]}" apt-get -qq update >&2 && download; } || exit
  for package in *.deb; do dpkg --extract "$package" . && rm "$package" || exit; done
  mv ../gridengine.new ../gridengine
)

find_conda() {
  type -P micromamba || type -P mamba || type -P conda
}

# python_with FOLDER PACKAGE... makes a Python with packages that Debian lacks, or that clash with its Boost.
python_with() {
  [[ -e $1/bin/python ]] ||
    { find_conda >/dev/null && "$(find_conda)" create --yes --quiet --prefix "$PWD/$1" \
      --override-channels --channel conda-forge "${@:2}" >&2; }
}

install_arviz() { python_with build/arviz arviz h5netcdf h5py; } # For one example of docs/python.md.
install_peers() { python_with build/peers scikit-learn salib optuna; }

# use_conda FOLDER FILE
use_conda() {
  local prefix=$PWD/$1
  if ! cmp -s "$2" "$prefix/environment.yml"; then
    echo "Installing the packages of $2 into $1" >&2
    rm -rf "$prefix"
    "$(find_conda)" env create --yes --prefix "$prefix" --file "$2" >&2
    cp "$2" "$prefix/environment.yml"
  fi
  export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix CC=$prefix/bin/gcc CXX=$prefix/bin/g++
}

# need GROUP... provides the packages of these groups, and sets $python to an interpreter that sees them.
# shellcheck disable=SC2034
need() {
  local missing=() group package conda=(.conda environment.yml)
  [[ $1 == balancer ]] && conda=(build-balancer/conda packaging/conda/balancer.yml)
  if [[ -d ${conda[0]} ]]; then
    use_conda "${conda[@]}"
    return
  fi
  for group in "$@"; do
    for package in ${debian_packages[$group]}; do is_installed "$package" || missing+=("$package"); done
  done
  if ((${#missing[@]} == 0)); then
    python=/usr/bin/python3
  elif can_use_apt; then
    install_with_apt "${missing[@]}"
    python=/usr/bin/python3
  elif find_conda >/dev/null; then
    use_conda "${conda[@]}"
  else
    echo "Neither apt (as root or through sudo) nor conda, mamba or micromamba is at hand to install" >&2
    echo "these Debian packages. Going on, in case you have their equivalents: ${missing[*]}" >&2
  fi
  if [[ " $* " == *" system "* ]]; then unpack_grid_engine || echo "The tests of Grid Engine will be skipped." >&2; fi
  if [[ " $* " == *" system "* ]]; then install_arviz || echo "The example with ArviZ will be skipped." >&2; fi
}

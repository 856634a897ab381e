# shellcheck shell=bash disable=SC2154
# The two forms of `./run package`. Each leaves its files in dist/.

package_clients() (
  local copy=$1/clients
  mkdir "$copy" && cp -r clients/python clients/ruby "$copy"
  cp LICENSE "$copy/python" && cp LICENSE "$copy/ruby"
  "$python" -m pip wheel --quiet --no-deps --no-index --no-build-isolation --wheel-dir dist "$copy/python"
  gem build --quiet -C "$copy/ruby" shoal.gemspec
  mv "$copy"/ruby/*.gem dist
)

package_for_this_system() {
  local scratch=$PWD/build/package
  need build package
  build build shoal
  rm -rf "$scratch" && mkdir -p "$scratch" dist
  package_clients "$scratch" >&2
  if [[ -d .conda ]]; then
    echo "The Debian packages and their archive need apt; ./run package --conda makes an archive without it." >&2
    return
  fi
  cpack --config build/CPackConfig.cmake -B "$scratch" >&2
  mv "$scratch"/*.deb dist
  cmake --install build --component program --strip --prefix "$scratch/prefix" >/dev/null
  "$python" packaging/archive.py "$scratch/prefix" dist >/dev/null
}

package_with_conda() {
  local scratch=$PWD/build/conda-package forge=(--yes --override-channels --channel conda-forge)
  find_conda >/dev/null || { echo "This needs conda, mamba or micromamba." >&2 && exit 1; }
  [[ -x $scratch/tools/bin/rattler-build ]] ||
    "$(find_conda)" create "${forge[@]}" --prefix "$scratch/tools" rattler-build micromamba patchelf binutils python >&2
  local micromamba # The user's own knows their site's certificates.
  micromamba=$(type -P micromamba || echo "$scratch/tools/bin/micromamba")
  local PATH=$scratch/tools/bin:$PATH
  rm -rf "$scratch"/{channel/linux-*,installed} && mkdir -p dist
  # The environment is passed on for the sake of proxies, certificates and compiler caches.
  CPU_COUNT=$jobs rattler-build build --recipe packaging/conda --channel conda-forge --output-dir "$scratch/channel" \
    --no-build-id --env-isolation none >&2
  rm -rf dist/conda && mkdir dist/conda && cp -r "$scratch"/channel/{linux-*,noarch} dist/conda
  chmod -R a+rX dist/conda # rattler-build leaves the package to its owner alone.
  # Some libraries read settings from under their prefix, which on another machine must be nobody's to make.
  # The last three packages are compiled in, and come only for their licences.
  "$micromamba" create --channel "$PWD/dist/conda" "${forge[@]}" --prefix "$scratch/installed" \
    --relocate-prefix /opt/shoal shoal cli11 eigen rapidjson >&2
  python packaging/archive.py "$scratch/installed" dist >/dev/null
}

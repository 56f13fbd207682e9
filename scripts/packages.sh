# shellcheck shell=bash
# Installs what ./dev needs. Everything here writes to stderr only, since stdout may be logmill's.

fail() {
  echo "dev: $*" >&2
  exit 1
}

# missing_packages PACKAGE...: prints those that are not installed.
missing_packages() {
  local installed package
  # dpkg-query fails for a package that it has never heard of.
  installed=$(dpkg-query -W -f ' ${Package}=${db:Status-Status} ' "$@" 2>/dev/null || true)
  for package; do
    [[ $installed == *" $package=installed "* ]] || echo "$package"
  done
}

need_packages() {
  local missing as_root=()
  command -v dpkg-query >/dev/null || fail "this is not Debian or Ubuntu; docs/howto/install.md shows the plain CMake build"
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]})) || return 0
  if ((EUID)); then
    command -v sudo >/dev/null || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "dev: installing ${missing[*]}" >&2
  "${as_root[@]}" "${root:?}/scripts/apt-install.sh" "${missing[@]}" >&2 </dev/null || fail "apt-get failed"
}

# need_conda FOLDER PACKAGE...: an environment of conda-forge's packages, made again when the list changes.
need_conda() {
  local folder=$1
  shift
  [[ -f $folder/dev-packages && $(<"$folder/dev-packages") == "$*" ]] && return
  command -v micromamba >/dev/null || fail "micromamba is not on PATH; it is needed to get $* from conda-forge"
  echo "dev: installing $* from conda-forge into $folder" >&2
  rm -rf "$folder"
  micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "$@" >&2
  echo "$*" >"$folder/dev-packages"
}

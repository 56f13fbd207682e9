# shellcheck shell=bash
# apt with its own lists in a folder of ours, which needs no root and changes nothing on the system.

# private_apt_init FOLDER deb|deb-src [APT_OPTION...]: copies the system's sources as the given type and fetches
# their indexes. Afterwards "${private_apt[@]}" holds the options that make apt-get and apt-cache use them.
private_apt_init() {
  local folder=$1 type=$2 main_list='' parts='' list
  shift 2
  eval "$(apt-config shell main_list Dir::Etc::SourceList/f parts Dir::Etc::SourceParts/d)"
  mkdir -p "$folder/sources" "$folder/lists/partial" "$folder/cache/archives/partial"
  for list in "$main_list" "$parts"/*.list "$parts"/*.sources; do
    [[ -r $list ]] || continue
    # Both the one-line form and deb822.
    sed -E -e '/^\s*deb-src\s/d' -e "s/^\s*deb\s/$type /" -e "s/^Types:.*/Types: $type/I" "$list" \
      >"$folder/sources/${list##*/}"
  done
  : >"$folder/status"
  private_apt=(-o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$folder/sources"
    -o "Dir::State::Lists=$folder/lists" -o "Dir::State::Status=$folder/status" -o "Dir::Cache=$folder/cache"
    -o "APT::Sandbox::User=$(id -un)" "$@")
  # A third party's repository may lack this type. What we need is missed later, by name.
  apt-get "${private_apt[@]}" -qq update || true
}

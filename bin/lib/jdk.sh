# shellcheck shell=bash
# Finds or installs a JDK. Like all of bin/, it runs on the bash 3.2 of macOS.

readonly JDK_VERSION=25
# Programs are run from here, so it is never a shared folder. Bash knows ~ even without HOME.
CACHE=${XDG_CACHE_HOME:-~/.cache}/stemma
readonly CACHE

say() { printf 'stemma: %s\n' "$*" >&2; }

fail() {
  say "$@"
  exit 1
}

has() { command -v "$1" >/dev/null; }

# locked FILE COMMAND...: one at a time where flock exists. Callers publish their work by a rename,
# so the lock saves effort and correctness does not depend on it.
locked() {
  local lock=$1
  shift
  (
    if has flock; then flock 9 || true; fi
    "$@" 9>&-
  ) 9>>"$lock" </dev/null >&2
}

# Reads the release file, since starting each candidate would cost more than the rest of start-up.
is_recent_jdk() {
  [[ -x $1/bin/javac && -r $1/release ]] &&
    [[ $(<"$1/release") =~ JAVA_VERSION=\"([0-9]+) ]] &&
    ((BASH_REMATCH[1] >= JDK_VERSION))
}

first_recent_jdk() {
  local home
  for home; do
    if is_recent_jdk "$home"; then
      export JAVA_HOME=$home
      return
    fi
  done
  return 1
}

find_jdk() {
  first_recent_jdk "${JAVA_HOME:-}" && return
  local javac
  while IFS= read -r javac; do
    first_recent_jdk "$(readlink -f "$javac" | sed 's|/bin/javac$||')" && return
  done < <(type -ap javac)
  first_recent_jdk /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    {"${HOME:-}",}/Library/Java/JavaVirtualMachines/*/Contents/Home \
    {/opt/homebrew,/usr/local}/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    "${HOME:-}"/{.sdkman/candidates/java,.jdks,.asdf/installs/java,.local/share/mise/installs/java}/* \
    "${CONDA_PREFIX:-}/lib/jvm" "$CACHE/jdk"
}

# As on Alpine, where programs that were built for glibc do not run.
is_musl() { [[ $(ldd --version 2>&1) == *musl* ]]; }

# unpack URL SHA256 FOLDER
unpack() {
  local actual archive=$3/download.tar.gz
  mkdir -p "$3" && curl -fsSL --retry 3 -o "$archive" "$1" || return
  if has sha256sum; then actual=$(sha256sum <"$archive"); else actual=$(shasum -a 256 <"$archive"); fi
  if [[ ${actual%% *} != "$2" ]]; then
    say "$1 does not match its checksum."
    return 1
  fi
  tar -xzf "$archive" -C "$3" --strip-components=1 && rm "$archive"
}

# install_temurin FOLDER
install_temurin() {
  local os arch url expected
  case $(uname -s) in Darwin) os=mac ;; *) os=linux ;; esac
  if is_musl; then os=alpine-linux; fi
  case $(uname -m) in x86_64) arch=x64 ;; arm64) arch=aarch64 ;; *) arch=$(uname -m) ;; esac
  url=$(curl -fsS -o /dev/null -w '%{redirect_url}' \
    "https://api.adoptium.net/v3/binary/latest/$JDK_VERSION/ga/$os/$arch/jdk/hotspot/normal/eclipse") &&
    expected=$(curl -fsSL --retry 3 "$url.sha256.txt") &&
    unpack "$url" "${expected%% *}" "$1"
}

# install_from_conda FOLDER ARGUMENT...: conda-forge builds for glibc alone.
install_from_conda() {
  local client
  client=$(type -p micromamba mamba conda | head -n 1)
  [[ $client ]] && ! is_musl &&
    "$client" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge \
      "${@:2}" >/dev/null
}

install_jdk() {
  is_recent_jdk "$CACHE/jdk" && return
  say "found no JDK $JDK_VERSION or later; installing one in $CACHE"
  local folder
  folder=$(mktemp -d "$CACHE/jdk-$JDK_VERSION.XXXXXX")
  install_from_conda "$folder/conda" "openjdk=$JDK_VERSION" || install_temurin "$folder/temurin" || true
  if ! first_recent_jdk "$folder"/{conda/lib/jvm,temurin,temurin/Contents/Home}; then
    rm -rf "$folder"
    fail "could not install a JDK. Install JDK $JDK_VERSION or later and set JAVA_HOME to it."
  fi
  ln -sfn "$JAVA_HOME" "$CACHE/jdk"
}

# Exports JAVA_HOME.
require_jdk() {
  find_jdk && return
  mkdir -p "$CACHE"
  locked "$CACHE/jdk.lock" install_jdk
  export JAVA_HOME=$CACHE/jdk
}

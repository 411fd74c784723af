# shellcheck shell=bash
# Finds or installs Maven. The caller has sourced jdk.sh.

readonly MAVEN_VERSION=3.9.11
readonly MAVEN_SHA256=4b7195b6a4f5c81af4c0212677a32ee8143643401bc6e1e8412e6b06ea82beac

install_maven() {
  [[ ! -x $CACHE/maven/bin/mvn ]] || return 0
  say "found no Maven; installing it in $CACHE"
  local folder url=https://archive.apache.org/dist/maven/maven-3/$MAVEN_VERSION/binaries
  folder=$(mktemp -d "$CACHE/maven.XXXXXX")
  # Its one dependency in conda is a JDK, which is there already.
  if install_from_conda "$folder/conda" --no-deps 'maven=3.9'; then
    ln -sfn "$folder/conda" "$CACHE/maven"
  elif unpack "$url/apache-maven-$MAVEN_VERSION-bin.tar.gz" "$MAVEN_SHA256" "$folder/apache"; then
    ln -sfn "$folder/apache" "$CACHE/maven"
  else
    rm -rf "$folder"
    fail "could not install Maven. Install Maven 3.8 or later and put mvn on the PATH."
  fi
}

# Puts mvn on the PATH.
require_maven() {
  has mvn && return
  mkdir -p "$CACHE"
  locked "$CACHE/maven.lock" install_maven || exit
  PATH=$PATH:$CACHE/maven/bin
}

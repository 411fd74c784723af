# shellcheck shell=bash
# Runs Maven, and keeps runnable builds up to date. The caller sets ROOT.
#
# A build is made from a copy of the sources, in a folder of its own that never changes afterwards.
# So neither a rebuild nor bin/test disturbs a run in progress.

# shellcheck source=bin/lib/jdk.sh
source "$ROOT/bin/lib/jdk.sh"
# shellcheck source=bin/lib/jvm.sh
source "$ROOT/bin/lib/jvm.sh"
# shellcheck source=bin/lib/maven.sh
source "$ROOT/bin/lib/maven.sh"

maven() {
  require_maven
  local flags="-XX:+UseSerialGC -XX:TieredStopAtLevel=1" store
  [[ ${MAVEN_OPTS:-}${JAVA_TOOL_OPTIONS:-} != *+Use*GC* ]] || flags=
  flags+=" --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow"
  # A JDK from conda or from our cache does not know the certificates that this system trusts.
  if [[ -d $JAVA_HOME/../../conda-meta || $JAVA_HOME == "$CACHE"/* ]]; then
    for store in /etc/ssl/certs/java/cacerts /etc/pki/java/cacerts; do
      [[ ! -r $store ]] || flags+=" -Djavax.net.ssl.trustStore=$store"
    done
  fi
  use_utf8_locale
  MAVEN_SKIP_RC=true MAVEN_OPTS="$flags ${MAVEN_OPTS:-}" mvn --batch-mode --no-transfer-progress "$@"
}

# package MODULE FOLDER SOURCES: fills FOLDER/lib with the jars that MODULE runs
# on, built in FOLDER/sources from each module's SOURCES (src or src/main).
package() {
  local module=$1 folder=$2 sources=$3
  # In full, since Maven would fetch the other plugins to look for a prefix.
  local copy=org.apache.maven.plugins:maven-dependency-plugin:copy-dependencies
  mkdir -p "$folder/sources" "$folder/lib"
  (cd "$ROOT" && tar -cf - pom.xml dist/NOTICE ./*/pom.xml ./*/"$sources") | tar -xf - -C "$folder/sources"
  if ! (cd "$folder/sources" && maven --quiet --projects "$module" --also-make -DskipTests \
    -DincludeScope=runtime "-DoutputDirectory=$folder/lib" \
    package "$copy") >"$folder/maven.log" 2>&1; then
    cat "$folder/maven.log" >&2
    fail "the build failed."
  fi
  cp "$folder/sources/$module"/target/stemma-*.jar "$folder/lib"
}

# Sets BUILD to the last build in the folder given, and tells whether it is newer than the sources.
# Folders count as sources, so that a removed file is noticed.
is_current() {
  [[ -f $1/current ]] && BUILD=$1/$(<"$1/current") && [[ -f $BUILD/started ]] &&
    [[ ! $(cd "$ROOT" && find pom.xml bin/lib ./*/pom.xml ./*/src/main -newer "$BUILD/started" -print -quit) ]]
}

# Removes the builds that are over ten minutes old, not current and on no process's command line.
remove_unused_builds() {
  local running old
  running=$(ps -A -ww -o args= 2>/dev/null) || return 0
  while IFS= read -r old; do
    [[ $running == *"${old##*/}"* || ${old##*/} == "$(<"$1/current")" ]] || rm -rf "$old"
  done < <(find "$1" -maxdepth 1 -name 'build.*' -mmin +10)
}

# rebuild MODULE BUILDS [CLASS ARGUMENT...]
rebuild() {
  local module=$1 builds=$2
  shift 2
  is_current "$builds" && return
  require_maven
  say "building $module (only on first use and after the sources change)"
  [[ ! -f $builds/current ]] || remove_unused_builds "$builds"
  BUILD=$(mktemp -d "$builds/build.XXXXXX")
  trap 'rm -rf "$BUILD"' EXIT
  chmod go+rx "$BUILD"
  touch "$BUILD/started"
  package "$module" "$BUILD" src/main
  rm -r "$BUILD/sources" "$BUILD/maven.log"
  if (($#)); then
    (STEMMA_JAVA_OPTS='' run_java "$BUILD" "-XX:AOTCacheOutput=$BUILD/classes.aot" "$@") \
      >/dev/null 2>&1 || rm -f "$BUILD/classes.aot"
  fi
  echo "${BUILD##*/}" >"$BUILD/name"
  trap - EXIT
  mv "$BUILD/name" "$builds/current"
}

# require_build MODULE [CLASS ARGUMENT...]: sets BUILD to a folder with the module's jars in lib/.
# The classes that the command given loads go into the JDK's ahead-of-time cache,
# which shortens every later start.
require_build() {
  local module=$1 builds=$ROOT/target/builds/$1
  shift
  require_jdk
  is_current "$builds" && return
  if ! mkdir -p "$builds" 2>/dev/null || [[ ! -w $builds ]]; then
    builds=$CACHE/builds$ROOT/$module
    is_current "$builds" && return
    mkdir -p "$builds"
  fi
  locked "$builds/../lock" rebuild "$module" "$builds" "$@"
  BUILD=$builds/$(<"$builds/current")
}

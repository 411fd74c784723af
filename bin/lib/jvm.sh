# shellcheck shell=bash
# How Stemma's JVM is started.

# The JVM decodes arguments and file names by the locale, and under "C" loses all but ASCII.
use_utf8_locale() {
  case $(locale charmap 2>&1) in
    *ANSI* | *ASCII* | *locale*) export LC_ALL=C.UTF-8 ;;
  esac
}

# Sets the array JVM_FLAGS. STEMMA_JAVA_OPTS comes last, so it wins.
set_jvm_flags() {
  JVM_FLAGS=("@${BASH_SOURCE[0]%/*}/jvm.options")
  # The heap holds little besides short-lived sentences: a small nursery keeps resident memory
  # flat, and the serial collector runs no thread beside the kernels'.
  local chosen="${STEMMA_JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-}"
  local collector=(-XX:+UseSerialGC) sizes=(-Xms128m -Xmn64m)
  # Many cores make garbage at once, and they or a card would wait during each collection.
  if [[ -e /dev/nvidiactl ]]; then
    collector=(-XX:+UseParallelGC) sizes=(-XX:InitialRAMPercentage=3)
  elif (($(getconf _NPROCESSORS_ONLN 2>/dev/null || echo 1) > 4)); then
    collector=(-XX:+UseParallelGC) sizes=(-Xms192m)
  fi
  if [[ ! $chosen =~ \+Use[A-Za-z0-9]+GC ]]; then
    JVM_FLAGS+=("${collector[@]}")
    [[ $chosen =~ -Xm[nsx]|HeapSize|NewSize ]] || JVM_FLAGS+=("${sizes[@]}")
  fi
  local own
  read -r -d '' -a own <<<"${STEMMA_JAVA_OPTS:-}" || true
  JVM_FLAGS+=(${own[@]+"${own[@]}"})
}

# Whether the arguments give a text, or plain files of under 4 MB in all.
is_small_input() {
  local argument bytes=0
  for argument; do
    case $argument in
      --text | --text=*) return 0 ;;
      - | /dev/* | *.gz | *.xz | *.bz2) return 1 ;;
    esac
    [[ ! -f $argument || ! -r $argument ]] || bytes=$((bytes + $(wc -c <"$argument")))
  done
  ((bytes > 0 && bytes < 4000000))
}

# add_command_flags ARGUMENT...: adds to JVM_FLAGS what shortens the start of the stemma command.
add_command_flags() {
  JVM_FLAGS=("@${BASH_SOURCE[0]%/*}/command.options" "${JVM_FLAGS[@]}")
  # A small input is parsed before the second compiler would pay. The Vector API
  # cannot do without that, but these processors run generated code unless a flag says otherwise.
  if [[ " $* " == *" parse "* && $HOSTTYPE =~ ^(x86_64|aarch64|arm64)$ &&
    ! ${STEMMA_JAVA_OPTS:-}${JAVA_TOOL_OPTIONS:-}${JDK_JAVA_OPTIONS:-}${_JAVA_OPTIONS:-} ]] &&
    is_small_input "$@"; then
    JVM_FLAGS+=(-XX:TieredStopAtLevel=1)
    # For a text in an argument, loading is most of the work, and rough code sooner is better.
    [[ " $* " != *" --text"[\ =]* ]] ||
      JVM_FLAGS+=(-XX:C1MaxInlineSize=10 -XX:C1MaxInlineLevel=3 -XX:Tier3BackEdgeThreshold=4000)
  fi
}

# run_java FOLDER CLASS ARGUMENT...: becomes the JVM, so that signals reach it.
run_java() {
  local folder=$1
  shift
  use_utf8_locale
  set_jvm_flags
  [[ " $* " != *" dev.stemma.cli.Main "* ]] || add_command_flags "$@"
  [[ ! -f $folder/classes.aot ]] || JVM_FLAGS=("-XX:AOTCache=$folder/classes.aot" "${JVM_FLAGS[@]}")
  exec "$JAVA_HOME/bin/java" "${JVM_FLAGS[@]}" -cp "$folder/lib/*" "$@"
}

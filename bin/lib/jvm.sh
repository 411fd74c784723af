# shellcheck shell=bash
# How Stemma's JVM is started.

# The JVM decodes arguments and file names by the locale, and under "C" loses all but ASCII.
use_utf8_locale() {
  case $(locale charmap 2>&1) in
    *ANSI* | *ASCII* | *locale*) export LC_ALL=C.UTF-8 ;;
  esac
}

# runs_generated_code CPUINFO: whether the CPU device can do without the Vector API, of which Java warns.
runs_generated_code() {
  if [[ -r $1 ]]; then
    grep -qw avx2 "$1"
  else
    [[ $(sysctl -n hw.optional.avx2_0 2>/dev/null) == 1 ]]
  fi
}

# set_jvm_flags [CPUINFO]: sets the array JVM_FLAGS. STEMMA_JAVA_OPTS comes last, so it wins.
set_jvm_flags() {
  JVM_FLAGS=(
    --enable-native-access=ALL-UNNAMED
    # Tensors are off the heap, and by default they would be limited to the heap's size.
    -XX:MaxDirectMemorySize=64T
    -XX:MaxRAMPercentage=50
    -XX:-UsePerfData
    -Dstdout.encoding=UTF-8
    -Dstderr.encoding=UTF-8
    # Otherwise the JDK withholds the password in HTTPS_PROXY from that proxy.
    -Djdk.http.auth.tunneling.disabledSchemes=
    # Standard output is for results. A class archive that does not fit is passed over in silence.
    -XX:+DisplayVMOutputToStderr
    -Xlog:disable
    '-Xlog:all=warning,cds*=off,aot*=off:stderr'
  )
  # The heap holds little besides short-lived sentences: a small nursery keeps resident memory
  # flat, and the serial collector runs no thread beside the kernels'.
  local chosen="${STEMMA_JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-}"
  local collector=(-XX:+UseSerialGC) sizes=(-Xms96m -Xmn32m)
  # Beside a GPU all cores make garbage at once, and the card waits during each collection.
  if [[ -e /dev/nvidiactl ]]; then
    collector=(-XX:+UseParallelGC) sizes=(-XX:InitialRAMPercentage=3)
  fi
  if [[ ! $chosen =~ \+Use[A-Za-z0-9]+GC ]]; then
    JVM_FLAGS+=("${collector[@]}")
    [[ $chosen =~ -Xm[nsx]|HeapSize|NewSize ]] || JVM_FLAGS+=("${sizes[@]}")
  fi
  if [[ $chosen == *stemma.cpu=vector-api* ]] || ! runs_generated_code "${1:-/proc/cpuinfo}"; then
    JVM_FLAGS+=(
      --add-modules=jdk.incubator.vector
      # Vector code is very slow until it is compiled, so the matrix product's goes first.
      -XX:CompileCommand=quiet
      '-XX:CompileCommand=CompileThresholdScaling,dev.stemma.kernels.internal.cpu.portable.Tile::*,0.1'
      '-XX:CompileCommand=CompileThresholdScaling,dev.stemma.kernels.internal.cpu.portable.PortablePacking::interleave,0.1'
    )
  fi
  local own
  read -r -d '' -a own <<<"${STEMMA_JAVA_OPTS:-}" || true
  JVM_FLAGS+=(${own[@]+"${own[@]}"})
}

# run_java FOLDER CLASS ARGUMENT...: becomes the JVM, so that signals reach it.
run_java() {
  local folder=$1
  shift
  use_utf8_locale
  set_jvm_flags
  [[ ! -f $folder/classes.aot ]] || JVM_FLAGS=("-XX:AOTCache=$folder/classes.aot" "${JVM_FLAGS[@]}")
  exec "$JAVA_HOME/bin/java" "${JVM_FLAGS[@]}" -cp "$folder/lib/*" "$@"
}

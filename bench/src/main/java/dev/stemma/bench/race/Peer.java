package dev.stemma.bench.race;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * An engine in a process of its own. Stemma is one too, where it needs other cores or JVM flags.
 *
 * @param runtime one of peer_worker.py's, or {@link #STEMMA} or {@link #BARE_STEMMA}
 */
public record Peer(String name, String runtime, String precision, boolean oneCore) {
  /** With the flags of this JVM. */
  public static final String STEMMA = "stemma";

  /** With no JVM flag. */
  public static final String BARE_STEMMA = "bare";

  public static Peer of(String engine, String runtime, String precision) {
    return new Peer((engine + " " + precision).strip(), runtime, precision, false);
  }

  public Peer onOneCore() {
    return new Peer(name, runtime, precision, true);
  }

  /** The command that runs a script of bench/peers in this peer's Python. */
  public List<String> python(String script) {
    String variable = runtime.equals("spacy") ? "STEMMA_SPACY_PYTHON" : "STEMMA_PYTHON";
    Path scripts = Path.of(System.getenv().getOrDefault("STEMMA_PEERS", "bench/peers"));
    return List.of(
        System.getenv().getOrDefault(variable, "python3"), scripts.resolve(script).toString());
  }

  boolean isStemma() {
    return runtime.equals(STEMMA) || runtime.equals(BARE_STEMMA);
  }

  /** Peers with the same command share a process, except that each runtime has its own. */
  List<String> command() {
    List<String> command = new ArrayList<>();
    if (oneCore) {
      command.addAll(
          List.of("taskset", "--cpu-list", System.getenv().getOrDefault("STEMMA_CORE", "0")));
    }
    if (!isStemma()) {
      command.addAll(python("peer_worker.py"));
      command.add(runtime);
      return command;
    }
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> runtime.equals(STEMMA) || flag.startsWith("-Dstemma."))
        .forEach(command::add);
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), StemmaWorker.class.getName()));
    return command;
  }
}

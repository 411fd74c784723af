package dev.stemma.bench.race;

import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.ScratchFolder;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/** Gathers the rows of one subject after another, and saves them all after each row. */
public final class Table {
  private final Settings settings;
  private final MeasurementOptions usual;
  private final Machine machine;
  private final Peers peers;
  private final Consumer<BenchReport> save;
  private final List<ReportRow> rows = new ArrayList<>();
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private String subject = "";
  private MeasurementOptions measurement;

  /** A thing that is set up once, and gives a row for each input. */
  public record Subject(String name, Consumer<Table> rows) {
    /** Whether it is behind the README's figures. The others get half the time. */
    public boolean isHeadline() {
      return name.matches("(parse|train|embed|text|start|cores)\\b.*");
    }
  }

  public Table(
      Settings settings,
      MeasurementOptions measurement,
      Machine machine,
      Peers peers,
      Consumer<BenchReport> save) {
    this.settings = settings;
    this.usual = measurement;
    this.measurement = measurement;
    this.machine = machine;
    this.peers = peers;
    this.save = save;
  }

  /** A subject that fails gets a note, and the others go on. */
  public void run(Subject next) {
    subject = next.name();
    measurement = next.isHeadline() ? usual : usual.shortened(2);
    try {
      next.rows().accept(this);
      peers.forget();
    } catch (RuntimeException e) {
      peers.fail(subject, e);
    } finally {
      closers.forEach(Runnable::run);
      closers.clear();
    }
  }

  public Settings settings() {
    return settings;
  }

  public MeasurementOptions measurement() {
    return measurement;
  }

  public void atSubjectsEnd(Runnable closer) {
    closers.push(closer);
  }

  /** It lasts as long as the subject, and frees its models then. */
  public Device device(Precision precision) {
    Device device = settings.withPrecision(precision).open();
    atSubjectsEnd(device::close);
    return device;
  }

  public ScratchFolder scratch() {
    ScratchFolder scratch = new ScratchFolder();
    atSubjectsEnd(scratch::close);
    return scratch;
  }

  /** Stemma in this JVM, once the JIT compiler leaves it the cores. */
  public Contender ours(Runnable pass) {
    measurement.warm(pass);
    return new Contender("Stemma", time -> Turn.of(pass, time, peers.cpuTime()));
  }

  /**
   * Those of the peers that can do the job, and give about any vectors named for its first batch.
   */
  public List<Contender> rivals(List<Peer> wanted, Map<String, ?> job, float[]... expected) {
    return wanted.stream().flatMap(p -> peers.open(subject, p, job, expected).stream()).toList();
  }

  /** Adds the row of one input, of which a pass does such an amount. */
  public Race race(
      String input, double amount, String unit, Contender ours, List<Contender> rivals) {
    Race race = Race.run(ours, rivals, measurement);
    add(race.row(name(input), amount, unit));
    return race;
  }

  public String name(String input) {
    return input.isEmpty() ? subject : subject + ": " + input;
  }

  public void add(ReportRow row) {
    rows.add(row);
    System.err.println("  " + row.summary());
    save.accept(report());
  }

  /** The worst ratio comes first, and rows with no peer last. */
  public BenchReport report() {
    Comparator<ReportRow> worstFirst =
        Comparator.comparingDouble(row -> row.others().isEmpty() ? Double.MAX_VALUE : row.ratio());
    List<String> notes = new ArrayList<>(peers.notes());
    List<Double> operations =
        rows.stream()
            .filter(row -> row.figure().name().startsWith("operation ") && !row.others().isEmpty())
            .map(ReportRow::ratio)
            .toList();
    if (!operations.isEmpty()) {
      double median = new ChartSeries("", "", operations).median();
      notes.add(String.format(Locale.ROOT, "The general operations' median is %.2f×.", median));
    }
    if (peers.cpuTime()) {
      notes.add("Seconds are CPU time, except in the rows that wait for a command or a server.");
    }
    return new BenchReport(
        "Stemma against the fastest peer",
        machine,
        rows.stream().sorted(worstFirst).toList(),
        notes);
  }
}

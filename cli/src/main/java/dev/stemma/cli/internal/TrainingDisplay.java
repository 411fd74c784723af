package dev.stemma.cli.internal;

import dev.stemma.train.ProgressPrinter;

/** Tells the user how training goes, with a bar on a terminal. */
final class TrainingDisplay extends ProgressPrinter {
  private final StatusLine status;

  TrainingDisplay(StatusLine status) {
    super(status::print);
    this.status = status;
  }

  @Override
  protected void status(double share, String text) {
    status.update(share, text);
  }

  @Override
  public void noted(String note) {
    status.print(note.contains("`") ? FlagNames.in(note) : note);
  }
}

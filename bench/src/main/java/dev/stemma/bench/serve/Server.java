package dev.stemma.bench.serve;

import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;

/** A {@code stemma serve} that is asked to parse raw text. */
public final class Server implements AutoCloseable {
  private final Running process;
  private final URI address;

  public Server(List<String> command) {
    process = new Running(command, true);
    try {
      address = process.address();
    } catch (IOException e) {
      process.close();
      throw new UncheckedIOException(e);
    }
  }

  /** Each text is one request. */
  public void ask(int clients, List<String> texts) {
    for (Load.Answer answer : Load.run(address, clients, "tokenizer", texts).answers()) {
      if (answer.status() != HttpURLConnection.HTTP_OK) {
        throw new InvalidInputException("The server answered: " + answer.body());
      }
    }
  }

  @Override
  public void close() {
    process.close();
  }
}

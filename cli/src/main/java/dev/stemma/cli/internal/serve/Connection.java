package dev.stemma.cli.internal.serve;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;

/** A request's socket. Jetty does not watch it while the request is being answered. */
record Connection(EndPoint end) implements Admission.Client {
  static Connection of(HttpServletRequest request) {
    return new Connection(
        ServletContextRequest.getServletContextRequest(request)
            .getConnectionMetaData()
            .getConnection()
            .getEndPoint());
  }

  /** A socket that is ready to be read and has no bytes has been closed. */
  @Override
  public boolean hasGone() {
    SocketChannel socket = (SocketChannel) end.getTransport();
    try (Selector selector = Selector.open()) {
      socket.register(selector, SelectionKey.OP_READ);
      return selector.selectNow() > 0 && socket.socket().getInputStream().available() == 0;
    } catch (IOException _) {
      return !socket.isOpen() || end.isInputShutdown();
    }
  }

  @Override
  public void disconnect() {
    end.close();
  }
}

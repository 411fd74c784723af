package dev.stemma.transformer.internal.hub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Scanner;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Trusts what the operating system trusts, besides the JDK's own list. A company's proxy or mirror
 * is usually known to the first and not to the second.
 */
final class Certificates {
  private static final Logger LOG = LoggerFactory.getLogger(Hub.class);
  private static final List<String> BUNDLE_VARIABLES =
      List.of("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE");
  private static final List<String> SYSTEM_BUNDLES =
      List.of(
          "/etc/ssl/certs/ca-certificates.crt", // Debian, Ubuntu, Arch
          "/etc/pki/tls/certs/ca-bundle.crt", // Fedora, Red Hat
          "/etc/ssl/ca-bundle.pem", // SUSE
          "/etc/ssl/cert.pem"); // Alpine, macOS
  private static final String PEM = "-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----";

  private Certificates() {}

  static SSLSocketFactory trustingTheSystem(HubSettings settings) throws IOException {
    try {
      KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
      trusted.load(null, null);
      Set<Certificate> all = new HashSet<>(List.of(manager(null).getAcceptedIssuers()));
      Stream.of("Windows-ROOT", "KeychainStore-ROOT").forEach(type -> all.addAll(inStore(type)));
      bundles(settings).forEach(bundle -> all.addAll(read(bundle)));
      for (Certificate certificate : all) {
        trusted.setCertificateEntry(Integer.toString(trusted.size()), certificate);
      }
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[] {manager(trusted)}, null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException e) {
      throw new IOException("cannot load the trusted certificates: " + e.getMessage(), e);
    }
  }

  private static Stream<File> bundles(HubSettings settings) {
    Stream<File> system = SYSTEM_BUNDLES.stream().map(File::new).filter(File::exists);
    Stream<File> named =
        BUNDLE_VARIABLES.stream().flatMap(name -> settings.variable(name).stream()).map(File::new);
    Stream<File> inFolders =
        settings.variable("SSL_CERT_DIR").stream()
            .flatMap(folders -> Stream.of(folders.split(File.pathSeparator)))
            .flatMap(folder -> Stream.ofNullable(new File(folder).listFiles(File::isFile)))
            .flatMap(Stream::of);
    return Stream.of(system, named, inFolders).flatMap(files -> files);
  }

  /** One certificate at a time, since the JDK would refuse a whole bundle for one odd entry. */
  private static List<Certificate> read(File bundle) {
    List<Certificate> found = new ArrayList<>();
    try (Scanner text = new Scanner(bundle, ISO_8859_1)) {
      for (String block : text.findAll(PEM).map(MatchResult::group).toList()) {
        try {
          var bytes = new ByteArrayInputStream(block.getBytes(ISO_8859_1));
          found.add(CertificateFactory.getInstance("X.509").generateCertificate(bytes));
        } catch (CertificateException e) {
          LOG.debug("Passing over a certificate in {}", bundle, e);
        }
      }
    } catch (IOException e) {
      LOG.warn("Ignoring the certificates in {}", e.getMessage());
    }
    return found;
  }

  private static List<X509Certificate> inStore(String type) {
    try {
      KeyStore store = KeyStore.getInstance(type);
      store.load(null, null);
      return List.of(manager(store).getAcceptedIssuers());
    } catch (GeneralSecurityException | IOException _) {
      return List.of(); // The store of another operating system.
    }
  }

  /** What trusts a store, or the JDK's own if none is given. */
  private static X509TrustManager manager(@Nullable KeyStore store)
      throws GeneralSecurityException {
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    factory.init(store);
    return (X509TrustManager) factory.getTrustManagers()[0];
  }
}

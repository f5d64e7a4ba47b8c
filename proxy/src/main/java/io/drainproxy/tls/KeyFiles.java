package io.drainproxy.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.drainproxy.config.TlsKey;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The content of one key's files at one moment, one char for each byte. */
record KeyFiles(TlsKey source, List<String> contents) {
  private static final int LARGEST_FILE = 1 << 20;
  private static final String CERTIFICATE = "CERTIFICATE";
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]++)-----((?:[^-]++|-(?!-))*+)-----END \\1-----");

  /** One chain and its key, both as clean PEM, and the first certificate's encoding. */
  record Entry(
      String place,
      String chainFile,
      String keyFile,
      String chainPem,
      String keyPem,
      String password,
      String certificate) {
    @Override
    public String toString() {
      return place;
    }
  }

  static KeyFiles read(TlsKey source) throws KeyFault {
    return new KeyFiles(
        source,
        switch (source) {
          case TlsKey.Pem pem -> List.of(read("tls.cert", pem.cert()), read("tls.key", pem.key()));
          case TlsKey.Keystore store -> List.of(read("tls.keystore", store.file()));
        });
  }

  private static String read(String setting, Path file) throws KeyFault {
    String named = setting + " " + file;
    // The kubelet keeps a volume's present files under this name.
    boolean inVolume = Files.isDirectory(file.resolveSibling("..data"));
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new KeyFault(named + " is not a file");
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] content = in.readNBytes(LARGEST_FILE + 1);
      if (content.length == 0) {
        throw new KeyFault(named + " is empty", inVolume);
      }
      if (content.length > LARGEST_FILE) {
        throw new KeyFault(named + " is larger than 1 MiB");
      }
      return new String(content, ISO_8859_1);
    } catch (NoSuchFileException e) {
      throw new KeyFault(named + " does not exist", inVolume);
    } catch (AccessDeniedException e) {
      throw new KeyFault(named + " may not be read by the sidecar's user; check the file's mode");
    } catch (IOException e) {
      throw new KeyFault(named + " cannot be read: " + e.getMessage());
    }
  }

  List<Entry> entries() throws KeyFault {
    return switch (source) {
      case TlsKey.Pem pem -> List.of(pemEntry(pem));
      case TlsKey.Keystore store -> storeEntries(store);
    };
  }

  private Entry pemEntry(TlsKey.Pem pem) throws KeyFault {
    String chainFile = "tls.cert " + pem.cert();
    String keyFile = "tls.key " + pem.key();
    List<MatchResult> chain = blocks(contents.getFirst(), CERTIFICATE);
    List<MatchResult> keys = blocks(contents.getLast(), "PRIVATE KEY");
    if (chain.isEmpty()) {
      throw new KeyFault(chainFile + " holds no PEM certificate");
    }
    if (keys.isEmpty()) {
      throw new KeyFault(keyFile + " holds no PEM private key");
    }
    try {
      return new Entry(
          chainFile,
          chainFile,
          keyFile,
          chain.stream().map(KeyFiles::clean).collect(joining()),
          clean(keys.getFirst()),
          pem.password(),
          new String(Base64.getMimeDecoder().decode(chain.getFirst().group(2)), ISO_8859_1));
    } catch (IllegalArgumentException e) {
      throw new KeyFault(chainFile + " holds a malformed certificate");
    }
  }

  private static List<MatchResult> blocks(String text, String label) {
    return BLOCK.matcher(text).results().filter(block -> block.group(1).endsWith(label)).toList();
  }

  private static String clean(MatchResult block) {
    return block.group().lines().map(String::strip).collect(joining("\n", "", "\n"));
  }

  private List<Entry> storeEntries(TlsKey.Keystore source) throws KeyFault {
    String file = "tls.keystore " + source.file();
    char[] password = source.password().toCharArray();
    List<Entry> entries = new ArrayList<>();
    try {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(new ByteArrayInputStream(contents.getFirst().getBytes(ISO_8859_1)), password);
      for (String alias : Collections.list(store.aliases())) {
        Certificate[] chain = store.getCertificateChain(alias);
        if (chain != null && chain.length > 0) {
          StringBuilder chainPem = new StringBuilder();
          for (Certificate certificate : chain) {
            chainPem.append(pem(CERTIFICATE, certificate.getEncoded()));
          }
          String keyPem = pem("PRIVATE KEY", store.getKey(alias, password).getEncoded());
          String first = new String(chain[0].getEncoded(), ISO_8859_1);
          entries.add(new Entry(file + alias, file, file, chainPem.toString(), keyPem, "", first));
        }
      }
    } catch (UnrecoverableKeyException | CertificateException e) {
      throw new KeyFault(file + " opens, but holds a key that Java cannot read", true);
    } catch (IOException | GeneralSecurityException e) {
      boolean locked = e.getCause() instanceof UnrecoverableKeyException;
      throw new KeyFault(
          file + (locked ? " does not open with tls.password" : " is not a PKCS12 store"));
    }
    if (entries.isEmpty()) {
      throw new KeyFault(file + " holds no private key with a certificate");
    }
    return entries;
  }

  private static String pem(String label, byte[] encoded) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(encoded);
    return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
  }

  @Override
  public String toString() {
    return source.toString();
  }
}

package io.drainproxy.tools.yaml;

import io.drainproxy.config.UserError;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** The documents of one YAML or JSON file, and its text after they have been changed. */
public final class YamlFile {
  /** The parser holds this many bytes for each one of a file that is a single long value. */
  private static final int HEAP_PER_BYTE = 12;

  private final String name;
  private final String text;
  private final List<Syntax> written = new ArrayList<>();
  private final List<Node> documents = new ArrayList<>();
  private final BitSet removed = new BitSet();

  /** Parses a file's text, or throws a {@link UserError} that names the line at fault. */
  public YamlFile(String name, String text) {
    this.name = name;
    this.text = text;
    SyntaxReader.read(name, text, written::add);
    written.forEach(document -> documents.add(Node.from(document)));
  }

  /** Reads and closes a stream. */
  public static YamlFile read(String name, InputStream bytes) throws IOException {
    int most = (int) Math.min(Runtime.getRuntime().maxMemory() / HEAP_PER_BYTE, 1 << 30);
    try (bytes) {
      InputStream start = new ByteArrayInputStream(bytes.readNBytes(most));
      if (bytes.read() >= 0) {
        throw new UserError(tooLarge(name));
      }
      return new YamlFile(name, new YamlUnicodeReader(start).readAllAsString());
    } catch (CharacterCodingException e) {
      throw new UserError(name + ": not valid UTF-8; save it as UTF-8");
    }
  }

  /** Returns the line for input that the heap cannot hold. */
  public static String tooLarge(String name) {
    long heap = Runtime.getRuntime().maxMemory() >> 20;
    return "%s is too large for a heap of %d MiB; split it, or set JAVA_OPTS=-Xmx%dg"
        .formatted(name, heap, Math.ceilDiv(heap * 4, 1024));
  }

  public List<Node> documents() {
    return List.copyOf(documents);
  }

  /** Writes an object as a document that can follow others. */
  public static String document(Node object) {
    return "---\n" + new Layout("\n", 2, 2, false).block(object, 0) + "\n";
  }

  /** Takes out objects, whether they are documents or the items of a list. */
  public void remove(Predicate<Node> unwanted) {
    for (int i = 0; i < documents.size(); i++) {
      Node document = documents.get(i);
      removed.set(i, removed.get(i) || unwanted.test(document));
      document.removeItems(unwanted);
      document.get("items").removeItems(unwanted);
    }
  }

  /** Returns the original text, edited to hold the documents as they are now. */
  public String text() {
    SourceText source = new SourceText(text);
    for (int i = 0; i < documents.size(); i++) {
      if (removed.get(i)) {
        source.removeDocument(written.get(i));
      } else {
        Rewriter.rewrite(source, written.get(i), documents.get(i));
      }
    }
    String edited = source.result();
    if (!edited.equals(text)) {
      requireSameMeaning(edited);
    }
    return edited;
  }

  /** The output goes to a cluster, so an edit that some rare syntax has misled must not pass. */
  private void requireSameMeaning(String edited) {
    Iterator<Node> expected =
        IntStream.range(0, documents.size())
            .filter(i -> !removed.get(i))
            .mapToObj(documents::get)
            .iterator();
    int[] matched = {0};
    try {
      SyntaxReader.read(
          name,
          edited,
          document -> {
            if (!expected.hasNext() || !expected.next().equals(Node.from(document))) {
              throw new UserError("the edit changed the meaning");
            }
            matched[0]++;
          });
    } catch (UserError e) {
      throw cannotEdit(matched[0]);
    }
    if (expected.hasNext()) {
      throw cannotEdit(matched[0]);
    }
  }

  private UserError cannotEdit(int document) {
    return documents
        .get(Math.min(document, documents.size() - 1))
        .place()
        .error("cannot edit this document safely; write it without \"? key\" or [key: value]");
  }
}

package io.drainproxy.tools.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

class RewriterTest {
  private static final String EVERY_STYLE =
      """
      # head 😀
      plain: two
        lines # trailing
      empty:
      "quoted": 'it''s'
      base: &base
        x: &n 1
        y: [1, {a: b}, [], *n]
      merged:
        <<: *base
        x: 2
      several: {<<: [*base, {z: 3}], w: }
      alias: *base
      list: &list
      - a
      # between - items
      -   k: v
          j: !!str 5
      -
        late: start
      - - nested
        - *base
      -
      - |+
        kept

      wide: {
        a: 1, # one
        b: [
          "x",
        ],
      }
      twice: 1
      twice: {c: *list}
      folded: >-
        some
        text

      script: |
        # not a comment
        run
      """;

  private static final List<String> TEXTS =
      List.of(
          "word", "8080", "yes", "", "a: b", "# c", "'\"\\", "line\nbreak", "é😀", "- x", "a,b");

  @Property(tries = 1500, seed = "1")
  void anyChangeToAnyStyleReadsBackAsMade(@ForAll long seed, @ForAll boolean crlf) {
    Random random = new Random(seed);
    String text = random.nextBoolean() ? EVERY_STYLE : EVERY_STYLE.stripTrailing();
    YamlFile file = new YamlFile("test", crlf ? text.replace("\n", "\r\n") : text);
    Node root = file.documents().getFirst();
    for (int changes = 1 + random.nextInt(6); changes > 0; changes--) {
      change(root, random);
    }

    assertThat(Node.parse("test", file.text())).isEqualTo(root);
  }

  @Property(tries = 500, seed = "2")
  void anyTextStaysText(@ForAll String text) {
    String written = edited("a: b\n", root -> root.put("a", text).put("c", text));

    assertThat(new Load(LoadSettings.builder().build()).loadFromString(written))
        .isEqualTo(Map.of("a", text, "c", text));
  }

  @Example
  void commentsAndQuotesStayWhereTheyWere() {
    String text = "a: 'x' # one\nb:\n    - k: 1 # two\n      j: 2\n# end\n";

    String written =
        edited(
            text,
            root -> {
              root.put("a", "y");
              root.get("b").items().getFirst().put("n", Node.mapping().put("m", "on")).remove("j");
            });

    assertThat(written)
        .isEqualTo("a: 'y' # one\nb:\n    - k: 1 # two\n      \"n\":\n        m: \"on\"\n# end\n");
  }

  @Example
  void anAliasStaysIfItChangesWithItsAnchor() {
    assertThat(edited("a: &p 1\nb: *p\nc: *p\n", root -> root.put("a", 2).put("b", 2)))
        .isEqualTo("a: &p 2\nb: *p\nc: 1\n");
  }

  @Example
  void syntaxThatCannotBeEditedIsRefusedRatherThanMangled() {
    assertThatThrownBy(() -> edited("[a: b]", root -> root.items().getFirst().put("c", "d")))
        .hasMessageContaining("test:1: cannot edit this document safely");
  }

  private static String edited(String text, Consumer<Node> change) {
    YamlFile file = new YamlFile("test", text);
    change.accept(file.documents().getFirst());
    return file.text();
  }

  private static void change(Node root, Random random) {
    List<Node> collections = new ArrayList<>();
    collect(root, collections);
    Node target = pick(collections, random);
    List<String> keys = List.copyOf(target.entries().keySet());
    if (target.kind() == Node.Kind.SEQUENCE && random.nextBoolean()) {
      target.add(value(random, 2));
    } else if (target.kind() == Node.Kind.SEQUENCE) {
      target.removeItems(_ -> random.nextInt(3) == 0);
    } else if (keys.isEmpty() || random.nextInt(3) == 0) {
      target.put(pick(TEXTS, random), value(random, 2));
    } else if (random.nextBoolean()) {
      target.put(pick(keys, random), value(random, 2));
    } else {
      target.remove(pick(keys, random));
    }
  }

  private static void collect(Node node, List<Node> collections) {
    if (node.kind() == Node.Kind.MAPPING || node.kind() == Node.Kind.SEQUENCE) {
      collections.add(node);
    }
    node.entries().values().forEach(child -> collect(child, collections));
    node.items().forEach(child -> collect(child, collections));
  }

  private static Node value(Random random, int depth) {
    return switch (random.nextInt(depth == 0 ? 4 : 6)) {
      case 0 -> Node.of(random.nextInt(100));
      case 1 -> random.nextBoolean() ? Node.mapping() : Node.parse("test", "null");
      case 2, 3 -> Node.of(pick(TEXTS, random));
      case 4 -> Node.sequence().add(value(random, depth - 1)).add(value(random, depth - 1));
      default -> Node.mapping().put("p", value(random, depth - 1)).put("q", value(random, 0));
    };
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}

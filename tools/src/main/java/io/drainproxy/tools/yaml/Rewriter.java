package io.drainproxy.tools.yaml;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.ScalarStyle;

/**
 * Edits one document's text where its tree has changed, and nowhere else. New keys and items go
 * last. An alias stays while it still means what its place should hold; else it is written out.
 */
final class Rewriter {
  /**
   * An entry or an item of a collection.
   *
   * @param update brings its text up to date; null if it is to be removed
   */
  private record Child(int start, int end, @Nullable Runnable update) {}

  /** A new entry or item. */
  private interface Addition {
    /** The indent is null when it does not start a line. */
    String write(@Nullable String indent);
  }

  private final SourceText source;
  private final Layout layout;

  /** What each value that is still in the text means now, for the aliases that follow. */
  private final IdentityHashMap<Syntax, Node> meanings = new IdentityHashMap<>();

  private Rewriter(SourceText source, Layout layout) {
    this.source = source;
    this.layout = layout;
  }

  static void rewrite(SourceText source, Syntax old, Node now) {
    if (Node.from(old).equals(now)) {
      return;
    }
    Layout layout = Layout.of(source, old);
    if (!new Rewriter(source, layout).patch(old, now)) {
      source.replace(old.start(), old.end(), layout.flow(now, null));
    }
  }

  /** Returns false, having edited nothing, if the value must be written anew. */
  private boolean patch(Syntax old, Node now) {
    boolean patched =
        switch (old) {
          case Syntax.Alias alias -> now.equals(meanings.get(alias.target()));
          case Syntax.Scalar scalar -> patchScalar(scalar, now);
          case Syntax.Mapping mapping ->
              now.kind() == Node.Kind.MAPPING && patchMapping(mapping, now);
          case Syntax.Sequence sequence ->
              now.kind() == Node.Kind.SEQUENCE && patchSequence(sequence, now);
        };
    if (patched) {
      meanings.put(old, now);
    }
    return patched;
  }

  private boolean patchScalar(Syntax.Scalar old, Node now) {
    if (old.style() == ScalarStyle.LITERAL || old.style() == ScalarStyle.FOLDED) {
      // Where it ends the file without a line break, adding a line would add one to its value.
      if (source.lineEnd(old.end()) < source.length() && now.equals(Node.from(old))) {
        return true;
      }
      source.replace(old.start(), old.end(), source.anchorOf(old) + layout.flow(now, null));
      return true;
    }
    if (now.equals(Node.from(old))) {
      return true;
    }
    if (old.start() == old.end() || now.text().isEmpty()) {
      return false;
    }
    source.replace(old.start(), old.end(), source.anchorOf(old) + layout.scalar(now, old.style()));
    return true;
  }

  private boolean patchMapping(Syntax.Mapping old, Node now) {
    Map<String, Syntax.Entry> lastOfKey = new HashMap<>();
    Node inherited = Node.mapping();
    for (Syntax.Entry entry : old.entries()) {
      if (entry.merges()) {
        inherited.inherit(meaning(entry.value()));
      } else {
        lastOfKey.put(entry.key().text(), entry);
      }
    }
    // A merge key can be overridden, but nothing that it brings in can be taken away.
    boolean keepMerges = now.entries().keySet().containsAll(inherited.entries().keySet());
    List<Child> children = new ArrayList<>();
    for (Syntax.Entry entry : old.entries()) {
      String key = entry.key().text();
      Runnable update = null;
      if (entry.merges() ? keepMerges : now.get(key).isWritten()) {
        Node value = entry.equals(lastOfKey.get(key)) ? now.get(key) : meaning(entry.value());
        update = () -> updateEntry(entry, value, old.flow());
      }
      children.add(new Child(entry.key().start(), entry.end(), update));
    }
    List<Addition> added = new ArrayList<>();
    now.entries()
        .forEach(
            (key, value) -> {
              if (!lastOfKey.containsKey(key)
                  && !(keepMerges && value.equals(inherited.get(key)))) {
                added.add(
                    indent ->
                        old.flow()
                            ? layout.flowEntry(key, value, indent)
                            : layout.blockEntry(key, value, width(indent)));
              }
            });
    return patchChildren(children, added, old.flow());
  }

  private Node meaning(Syntax merged) {
    if (merged instanceof Syntax.Sequence several) {
      Node list = Node.sequence();
      several.items().forEach(item -> list.add(meaning(item)));
      return list;
    }
    Node known = merged instanceof Syntax.Alias alias ? meanings.get(alias.target()) : null;
    return known == null ? Node.from(merged) : known;
  }

  private void updateEntry(Syntax.Entry entry, Node value, boolean flow) {
    if (patch(entry.value(), value)) {
      return;
    }
    int start = entry.key().start();
    String text =
        flow
            ? ": " + layout.flow(value, source.indentBefore(start))
            : layout.afterKey(value, source.column(start));
    source.replace(entry.key().end(), entry.end(), text);
  }

  private boolean patchSequence(Syntax.Sequence old, Node now) {
    List<Node> items = now.items();
    boolean sameLength = items.size() == old.items().size();
    List<Child> children = new ArrayList<>();
    int next = 0;
    int previousEnd = old.start();
    for (Syntax item : old.items()) {
      int start = old.flow() ? item.start() : source.nextDash(previousEnd);
      Runnable update = null;
      if (next < items.size() && (sameLength || item.equals(items.get(next).origin()))) {
        Node value = items.get(next++);
        update = () -> updateItem(item, value, start, old.flow());
      }
      children.add(new Child(start, item.end(), update));
      previousEnd = item.end();
    }
    List<Addition> added = new ArrayList<>();
    for (Node item : items.subList(next, items.size())) {
      added.add(
          indent -> old.flow() ? layout.flow(item, indent) : layout.blockItem(item, width(indent)));
    }
    return patchChildren(children, added, old.flow());
  }

  private void updateItem(Syntax item, Node value, int start, boolean flow) {
    if (!patch(item, value)) {
      String text =
          flow
              ? layout.flow(value, source.indentBefore(start))
              : layout.blockItem(value, source.column(start));
      source.replace(start, item.end(), text);
    }
  }

  private boolean patchChildren(List<Child> children, List<Addition> added, boolean flow) {
    int first = 0;
    while (first < children.size() && children.get(first).update() == null) {
      first++;
    }
    if (first == children.size()) {
      return children.isEmpty() && added.isEmpty();
    }
    // Children that share their line with a bracket or a dash give their place to the first kept.
    int from = 0;
    if (first > 0 && (flow || source.indentBefore(children.getFirst().start()) == null)) {
      source.replace(children.getFirst().start(), children.get(first).start(), "");
      from = first;
    }
    for (int i = from; i < children.size(); i++) {
      Child child = children.get(i);
      if (child.update() != null) {
        child.update().run();
      } else if (flow) {
        source.replace(children.get(i - 1).end(), child.end(), "");
      } else {
        source.replace(source.previousLineEnd(child.start()), source.lineEnd(child.end()), "");
      }
    }
    added.forEach(addition -> append(children.getLast(), addition, flow));
    return true;
  }

  private void append(Child last, Addition addition, boolean flow) {
    String indent =
        flow ? source.indentBefore(last.start()) : " ".repeat(source.column(last.start()));
    String gap = indent == null ? " " : layout.newline() + indent;
    int end = flow ? last.end() : source.lineEnd(last.end());
    source.replace(end, end, (flow ? "," : "") + gap + addition.write(indent));
  }

  private static int width(@Nullable String indent) {
    return indent == null ? 0 : indent.length();
  }
}

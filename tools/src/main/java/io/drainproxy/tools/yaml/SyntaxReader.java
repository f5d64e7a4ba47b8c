package io.drainproxy.tools.yaml;

import io.drainproxy.config.UserError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/** Builds {@link Syntax} from the parser's events, and bounds what its aliases would expand to. */
final class SyntaxReader {
  private static final int DEEPEST = 200;
  private static final int FREE_ALIASED_VALUES = 100_000;
  private static final int ALIASED_VALUES_PER_VALUE = 10;

  /** What an alias stands for, with the number of values and of levels in it. */
  private record Anchored(Syntax syntax, long size, int height) {}

  private final String text;
  private final Iterator<Event> events;
  private final Map<String, Anchored> anchors = new HashMap<>();
  private final Map<String, String> keys = new HashMap<>();
  private Place place;
  private long written;
  private long aliased;
  private int deepest;
  private int lastCodePoint;
  private int lastOffset;

  private SyntaxReader(String file, String text) {
    this.text = text;
    this.place = new Place(file, 1);
    // The parser copies its buffer on each refill, which takes quadratic time on a long value.
    LoadSettings settings =
        LoadSettings.builder()
            .setBufferSize(text.length() + 2)
            .setCodePointLimit(Integer.MAX_VALUE)
            .build();
    this.events = new Parse(settings).parseString(text).iterator();
  }

  /**
   * Hands each document to the consumer.
   *
   * @throws UserError naming the line of the first fault
   */
  static void read(String file, String text, Consumer<Syntax> documents) {
    try {
      new SyntaxReader(file, text).readAll(documents);
    } catch (MarkedYamlEngineException e) {
      String context =
          e.getContextMark()
              .map(mark -> " (%s from line %d)".formatted(e.getContext(), mark.getLine() + 1))
              .orElse("");
      int line = e.getProblemMark().or(e::getContextMark).map(Mark::getLine).orElse(0) + 1;
      throw new Place(file, line).error("not valid YAML: " + e.getProblem() + context);
    } catch (ReaderException e) {
      int offset = Math.max(0, text.indexOf(e.getCodePoint()));
      int line = (int) text.chars().limit(offset).filter(c -> c == '\n').count() + 1;
      throw new Place(file, line)
          .error("not valid YAML: it holds the character U+%04X".formatted(e.getCodePoint()));
    } catch (YamlEngineException | IllegalArgumentException e) {
      throw new UserError(file + ": not valid YAML: " + e.getMessage());
    }
  }

  private void readAll(Consumer<Syntax> documents) {
    while (events.hasNext()) {
      if (events.next() instanceof NodeEvent root) {
        anchors.clear();
        documents.accept(value(root, 1));
      }
    }
  }

  private Syntax value(Event event, int depth) {
    Mark mark = event.getStartMark().orElseThrow();
    if (mark.getLine() + 1 != place.line()) {
      place = new Place(place.file(), mark.getLine() + 1);
    }
    int start = offset(mark);
    if (event instanceof AliasEvent alias) {
      return alias(alias, start, depth);
    }
    long before = written++ + aliased;
    int outerDeepest = deepest;
    deepest = requireShallow(depth);
    Syntax syntax =
        switch (event) {
          case MappingStartEvent mapping -> mapping(mapping, start, depth);
          case CollectionStartEvent sequence -> sequence(sequence, start, depth);
          default -> scalar((ScalarEvent) event, start);
        };
    ((NodeEvent) event)
        .getAnchor()
        .ifPresent(
            name ->
                anchors.put(
                    name.getValue(),
                    new Anchored(syntax, written + aliased - before, deepest - depth)));
    deepest = Math.max(deepest, outerDeepest);
    return syntax;
  }

  private Syntax alias(AliasEvent event, int start, int depth) {
    String name = event.getAlias().getValue();
    Anchored target = anchors.get(name);
    if (target == null) {
      throw place.error("no value with the anchor &" + name + " ends before this alias");
    }
    deepest = Math.max(deepest, requireShallow(depth + target.height()));
    aliased += target.size();
    if (aliased > FREE_ALIASED_VALUES + ALIASED_VALUES_PER_VALUE * written) {
      throw place.error("aliases expand to " + aliased + " values, too many for a manifest");
    }
    return new Syntax.Alias(start, end(event), place, target.syntax());
  }

  private Syntax scalar(ScalarEvent event, int start) {
    String value = event.getValue();
    boolean string =
        !event.isPlain()
            || event.getTag().filter(tag -> tag.endsWith(":str")).isPresent()
            || !Layout.isLiteral(value);
    int end = end(event);
    if (event.isLiteral() || event.isFolded()) {
      end = endOfBlock(start, end, value);
    }
    return new Syntax.Scalar(start, end, place, value, string, event.getScalarStyle());
  }

  /** The parser's mark lies past all the blank lines that follow; only some are in the value. */
  private int endOfBlock(int start, int mark, String value) {
    int end = start + text.substring(start, mark).stripTrailing().length();
    long blankLines = value.substring(value.stripTrailing().length()).lines().skip(1).count();
    for (int i = 0; i < blankLines; i++) {
      end = Math.max(end, text.indexOf('\n', end, mark) + 1);
    }
    return end;
  }

  private Syntax mapping(MappingStartEvent opening, int start, int depth) {
    Place first = place;
    List<Syntax.Entry> entries = new ArrayList<>();
    Event event = events.next();
    for (; !(event instanceof CollectionEndEvent); event = events.next()) {
      entries.add(new Syntax.Entry(key(value(event, depth + 1)), value(events.next(), depth + 1)));
    }
    int end = opening.isFlow() ? end(event) : entries.getLast().end();
    return new Syntax.Mapping(start, end, first, opening.isFlow(), List.copyOf(entries));
  }

  private Syntax.Scalar key(Syntax written) {
    Syntax meant = written instanceof Syntax.Alias alias ? alias.target() : written;
    if (!(meant instanceof Syntax.Scalar key)) {
      throw written.place().error("expected a plain key; if this is a template, render it first");
    }
    String shared = keys.computeIfAbsent(key.text(), name -> name);
    return new Syntax.Scalar(
        written.start(), written.end(), written.place(), shared, true, key.style());
  }

  private Syntax sequence(CollectionStartEvent opening, int start, int depth) {
    Place first = place;
    List<Syntax> items = new ArrayList<>();
    Event event = events.next();
    for (; !(event instanceof CollectionEndEvent); event = events.next()) {
      items.add(value(event, depth + 1));
    }
    int end = opening.isFlow() ? end(event) : items.getLast().end();
    return new Syntax.Sequence(start, end, first, opening.isFlow(), List.copyOf(items));
  }

  private int requireShallow(int depth) {
    if (depth > DEEPEST) {
      throw place.error("nested more than " + DEEPEST + " levels deep, too deep for a manifest");
    }
    return depth;
  }

  private int end(Event event) {
    return offset(event.getEndMark().orElseThrow());
  }

  /** Marks count code points. They come nearly in order, so each is found from the last. */
  private int offset(Mark mark) {
    lastOffset = text.offsetByCodePoints(lastOffset, mark.getIndex() - lastCodePoint);
    lastCodePoint = mark.getIndex();
    return lastOffset;
  }
}

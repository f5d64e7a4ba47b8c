package io.drainproxy.protocol.http2;

import io.drainproxy.bytes.Octets;
import io.drainproxy.exchange.Exchange;
import io.drainproxy.protocol.Bytes;
import io.drainproxy.protocol.Rules;
import org.jspecify.annotations.Nullable;

/**
 * Reads the header blocks that one peer sends (RFC 7541), in whatever pieces they come. It holds no
 * block, allocates nothing for one, and steps over every value but those of a {@link Field}. Once a
 * block is malformed it reads no more, which costs only the facts.
 */
final class HeaderDecoder {
  private static final int MOST_INTEGER_BITS = 28;

  /** What is read next. */
  private enum Next {
    REPRESENTATION,
    STRING_LENGTH,
    /** The further bytes of an integer that did not fit in its prefix. */
    INTEGER,
    STRING,
    NOTHING
  }

  /** What the integer being read is. */
  private enum Meaning {
    INDEX,
    NAME_INDEX,
    TABLE_SIZE,
    LENGTH
  }

  private final Rules rules;
  private final HeaderTable table = new HeaderTable();
  private final Huffman huffman = new Huffman();
  private final Text text = new Text();
  private Next next = Next.REPRESENTATION;
  private Meaning meaning = Meaning.INDEX;
  private int value;
  private int shift;

  /** The literal being read: its field, which is null while its name is, and whether it is kept. */
  private @Nullable Field field;

  private boolean indexed;
  private boolean huffmanCoded;
  private int wanted;
  private int stringLeft;

  private int facts;
  private @Nullable Exchange named;

  HeaderDecoder(Rules rules) {
    this.rules = rules;
  }

  int heapBytes() {
    return table.heapBytes();
  }

  /** Starts a block, whose path goes to the exchange if there is one. */
  void begin(@Nullable Exchange exchange) {
    facts = 0;
    named = exchange;
  }

  /** The block's exchange has ended, and may by now be another request's. */
  void dropExchange() {
    named = null;
  }

  /** Whether some block could not be read. */
  boolean malformed() {
    return next == Next.NOTHING;
  }

  /** Ends the block, and returns what {@link Field} makes of it; 0 if it could not be read. */
  int end() {
    named = null;
    if (next != Next.REPRESENTATION) {
      next = Next.NOTHING;
    }
    return malformed() ? 0 : facts;
  }

  void decode(Octets bytes, int from, int to) {
    for (int at = from; at < to && next != Next.NOTHING; ) {
      if (next == Next.STRING) {
        at = string(bytes, at, to);
        continue;
      }
      int b = bytes.getUnsignedByte(at++);
      if (next == Next.REPRESENTATION) {
        representation(b);
      } else if (next == Next.STRING_LENGTH) {
        huffmanCoded = b >= 0x80;
        prefix(Meaning.LENGTH, b, 0x7f);
      } else {
        moreOfInteger(b);
      }
    }
  }

  /** The first bits say which of the representations of section 6 follows. */
  private void representation(int b) {
    if (b >= 0x80) {
      prefix(Meaning.INDEX, b, 0x7f);
    } else if (b >= 0x20 && b < 0x40) {
      prefix(Meaning.TABLE_SIZE, b, 0x1f);
    } else {
      indexed = b >= 0x40;
      prefix(Meaning.NAME_INDEX, b, indexed ? 0x3f : 0x0f);
    }
  }

  private void prefix(Meaning which, int b, int mask) {
    meaning = which;
    value = b & mask;
    if (value == mask) {
      shift = 0;
      next = Next.INTEGER;
    } else {
      integerRead();
    }
  }

  private void moreOfInteger(int b) {
    value += (b & 0x7f) << shift;
    shift += 7;
    if (b < 0x80) {
      integerRead();
    } else if (shift >= MOST_INTEGER_BITS) {
      next = Next.NOTHING;
    }
  }

  private void integerRead() {
    next = Next.REPRESENTATION;
    switch (meaning) {
      case INDEX -> indexedField(table.get(value));
      case TABLE_SIZE -> table.resize(value);
      case NAME_INDEX -> {
        field = value == 0 ? null : HeaderTable.field(table.get(value));
        next = Next.STRING_LENGTH;
      }
      case LENGTH -> beginString();
    }
  }

  private void indexedField(long entry) {
    facts = Field.merge(facts, HeaderTable.facts(entry));
    if (named != null && HeaderTable.field(entry) == Field.PATH) {
      table.copyPath(entry, text);
      named.setPath(text.bytes, 0, text.length);
      facts |= HeaderTable.isStaticPath(entry) ? Field.PATH.facts(text, rules) : 0;
    }
  }

  private void beginString() {
    stringLeft = value;
    if (field == null) {
      wanted = Field.mayBeNamed(value, huffmanCoded) ? Text.LONGEST : 0;
    } else {
      wanted = Math.min(field.bytesThatMatter(rules), Text.LONGEST);
    }
    text.length = 0;
    huffman.reset();
    next = Next.STRING;
    if (stringLeft == 0) {
      stringRead();
    }
  }

  private int string(Octets bytes, int from, int to) {
    int end = from + Math.min(stringLeft, to - from);
    if (huffmanCoded && wanted > 0) {
      huffman.add(bytes, from, end, text, wanted);
    } else if (wanted > 0) {
      int count = Math.min(end - from, wanted - text.length);
      bytes.copy(from, text.array, text.length, count);
      text.length += count;
    }
    stringLeft -= end - from;
    if (stringLeft == 0) {
      stringRead();
    }
    return end;
  }

  private void stringRead() {
    if (field == null) {
      field = Field.named(text);
      next = Next.STRING_LENGTH;
      return;
    }
    next = Next.REPRESENTATION;
    int shown = field.facts(text, rules);
    facts = Field.merge(facts, shown);
    int pathLength = field == Field.PATH ? Bytes.find(text.bytes, 0, text.length, '?') : 0;
    if (field == Field.PATH && named != null) {
      named.setPath(text.bytes, 0, pathLength);
    }
    if (indexed && field == Field.PATH) {
      table.addPath(HeaderTable.entry(field, shown), text, pathLength);
    } else if (indexed) {
      table.add(HeaderTable.entry(field, shown));
    }
  }
}

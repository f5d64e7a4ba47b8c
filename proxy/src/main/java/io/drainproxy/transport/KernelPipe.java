package io.drainproxy.transport;

import io.netty.channel.unix.FileDescriptor;
import java.io.IOException;

/** A Linux pipe, through which bytes go from one socket to another without being copied. */
public final class KernelPipe {
  private final FileDescriptor readEnd;
  private final FileDescriptor writeEnd;
  private int size;

  KernelPipe() throws IOException {
    FileDescriptor[] ends = FileDescriptor.pipe();
    readEnd = ends[0];
    writeEnd = ends[1];
  }

  /** Takes in up to {@code most} bytes. It returns 0 both for no input yet and for its end. */
  public int fill(Link source, int most) throws IOException {
    EpollLink link = (EpollLink) source;
    int count = link.splice(link.fd(), writeEnd, most);
    size += count;
    return count;
  }

  /** Gives out what the target takes, and returns the count. */
  public int drain(Link target) throws IOException {
    EpollLink link = (EpollLink) target;
    int count = link.splice(readEnd, link.fd(), size);
    size -= count;
    return count;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  public void close() throws IOException {
    readEnd.close();
    writeEnd.close();
  }
}

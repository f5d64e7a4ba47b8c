package io.drainproxy.app;

import java.net.InetAddress;

/**
 * One connected socket of the pod, as the kernel saw it.
 *
 * @param cookie names this socket and no other, for as long as the node is up
 * @param inode is 0 while no process holds the socket: before it is accepted, and once it is closed
 * @param ackAgoMillis how long ago the peer's last packet came, with or without data
 */
public record TcpSocket(
    long cookie,
    long inode,
    State state,
    InetAddress local,
    int localPort,
    InetAddress peer,
    int peerPort,
    Direction in,
    Direction out,
    long bareAcksIn,
    long ackAgoMillis) {

  /** Who has closed. */
  public enum State {
    OPEN,
    /** The peer sends no more, but may still be listening. */
    PEER_ENDED,
    /** This end sends no more, once what is queued has gone. */
    ENDED
  }

  /**
   * What has gone one way.
   *
   * @param bytes all that was received, or all that was written
   * @param queued those of them that are still unread, or still unacknowledged
   * @param agoMillis since the last of them or, if there were none, since the connection began
   */
  public record Direction(long bytes, long segments, long queued, long agoMillis) {}

  long silentMillis() {
    return Math.min(in.agoMillis(), out.agoMillis());
  }
}

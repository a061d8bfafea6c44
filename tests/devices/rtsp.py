"""An IP camera at the wire: RTSP (RFC 2326), with JPEG in RTP (RFC 2435) on the same connection."""

import io
import socketserver
import struct
import threading
import time
from contextlib import contextmanager, suppress
from itertools import count

from PIL import Image

SDP = b"v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 26\r\n"
EXTRAS = {
    b"DESCRIBE": b"Content-Type: application/sdp\r\nContent-Length: %d\r\n" % len(SDP),
    b"SETUP": b"Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n",
}
QUALITY, RATE = 90, 30


def packet(picture, number):
    """Type 1 is 4:2:0 with the standard tables, so only the scan is sent."""
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=QUALITY, subsampling="4:2:0")
    scan = file.getvalue().partition(b"\xff\xda")[2][12:]
    rtp = struct.pack(">BBHII", 0x80, 0x80 | 26, number, number * 90_000 // RATE, 1)
    jpeg = struct.pack(">IBBBB", 0, 1, QUALITY, picture.shape[1] // 8, picture.shape[0] // 8)
    return struct.pack(">cBH", b"$", 0, len(rtp + jpeg + scan)) + rtp + jpeg + scan


@contextmanager
def rtsp_camera(picture):
    """Gives its address, and an event that breaks off the connection of the moment."""
    hang_up = threading.Event()

    class Session(socketserver.StreamRequestHandler):
        def handle(self):
            while request := self.rfile.readline().split():
                headers = dict(line.split(b":", 1) for line in iter(self.rfile.readline, b"\r\n"))
                method, sequence = request[0], headers[b"CSeq"].strip()
                if method == b"SETUP" and b"TCP" not in headers[b"Transport"]:
                    self.wfile.write(b"RTSP/1.0 461 No\r\nCSeq: %s\r\n\r\n" % sequence)
                    continue
                head = b"RTSP/1.0 200 OK\r\nCSeq: %s\r\n%s\r\n" % (
                    sequence,
                    EXTRAS.get(method, b""),
                )
                self.wfile.write(head + SDP * (method == b"DESCRIBE"))
                if method == b"PLAY":
                    return self.play()
            return None

        def play(self):
            with suppress(OSError):
                for number in count():
                    if hang_up.is_set():
                        return hang_up.clear()
                    self.wfile.write(packet(picture, number))
                    time.sleep(1 / RATE)
            return None

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Session) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"rtsp://127.0.0.1:{server.server_address[1]}/live", hang_up
        finally:
            server.shutdown()

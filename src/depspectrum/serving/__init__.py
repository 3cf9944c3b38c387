"""The two servers and their pages: UDPipe's protocol, and correcting trees."""

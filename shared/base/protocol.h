/* What the agent's server and the client agree on, beyond HTTP and the recording's format. */
#pragma once

#define API_PATH "/api/"
#define DOWNLOAD_PATH "/api/files/"
#define STREAM_PATH "/api/stream"
/* In the stream's handshake: the pid and the server's start time, so that no other JVM's data is resumed. */
#define STREAM_IDENTITY_HEADER "x-jspike-agent:"
#define STREAM_IDENTITY_SIZE 48

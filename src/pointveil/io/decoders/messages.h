#pragma once

#include <sys/socket.h>

#include <cerrno>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

// The messages that pass between a job and a decoder program, over a socket.

namespace pointveil::io::decoders {

struct MessageHeader {
  uint64_t size = 0;
  uint64_t is_error = 0;  ///< If set, the message is an error's text, and the last one.
};

/// A decoder's first message says whether it could map the input file, or needs it to be sent.
inline constexpr std::string_view kHasInput = "has input", kNeedsInput = "needs input";

/// This is called whenever the socket times out without transferring a byte. It may throw.
using OnTimeout = std::function<void()>;

/// Calls `transfer` until all of `bytes` are sent or received. Returns false if the peer exits
/// first.
template <typename Byte, typename Transfer>
bool transfer_all(int socket, std::span<Byte> bytes, Transfer transfer,
                  const OnTimeout& on_timeout) {
  while (!bytes.empty()) {
    const ssize_t count = transfer(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count > 0) {
      bytes = bytes.subspan(count);
    } else if (count < 0 && errno == EAGAIN) {
      on_timeout();
    } else if (count == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

inline bool send_message(int socket, std::string_view bytes, bool is_error,
                         const OnTimeout& on_timeout) {
  const MessageHeader header{bytes.size(), is_error ? 1U : 0U};
  return transfer_all(socket, std::as_bytes(std::span(&header, 1)), ::send, on_timeout) &&
         transfer_all(socket, std::span(bytes), ::send, on_timeout);
}

template <typename T>
bool receive_into(int socket, std::span<T> values, const OnTimeout& on_timeout) {
  return transfer_all(socket, std::as_writable_bytes(values), ::recv, on_timeout);
}

}  // namespace pointveil::io::decoders

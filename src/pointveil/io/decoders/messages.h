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
  uint64_t is_error = 0;  ///< the message is then the cause, and the last
};

/// A decoder's first message: whether it could map the input, or must be sent it.
inline constexpr std::string_view kHasInput = "has input", kNeedsInput = "needs input";

/// Is called whenever the socket's timeout passes without a byte. It may throw.
using OnTimeout = std::function<void()>;

/// Calls `transfer` until all of `bytes` have passed. False if the other side has gone before.
template <typename Byte, typename Transfer>
bool transfer_all(int socket, std::span<Byte> bytes, Transfer transfer, const OnTimeout& waited) {
  while (!bytes.empty()) {
    const ssize_t count = transfer(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count > 0) {
      bytes = bytes.subspan(count);
    } else if (count < 0 && errno == EAGAIN) {
      waited();
    } else if (count == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

inline bool send_message(int socket, std::string_view bytes, bool is_error,
                         const OnTimeout& waited) {
  const MessageHeader header{bytes.size(), is_error ? 1U : 0U};
  return transfer_all(socket, std::as_bytes(std::span(&header, 1)), ::send, waited) &&
         transfer_all(socket, std::span(bytes), ::send, waited);
}

template <typename T>
bool receive_into(int socket, std::span<T> values, const OnTimeout& waited) {
  return transfer_all(socket, std::as_writable_bytes(values), ::recv, waited);
}

}  // namespace pointveil::io::decoders

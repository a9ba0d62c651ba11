#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace pointveil {

/// The base of pointveil's exceptions. The message names the file or key, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Invalid arguments or settings: the job was refused before it began.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A failure that ends the whole job. Unlike a bad input file, it cannot be skipped.
class JobError : public Error {
 public:
  using Error::Error;
};

/// The cache cannot be written.
class CacheError : public JobError {
 public:
  using JobError::JobError;
};

/// A job that stopped because its caller asked it to.
class Interrupted : public JobError {
 public:
  using JobError::JobError;
};

/// Returns whether `failure` is an out-of-memory (OOM) error, on the CPU or on a GPU.
bool is_out_of_memory(const std::exception& failure);

/// Returns the message to show a user for any exception. It never holds a stack trace.
std::string message_of(const std::exception& failure);

}  // namespace pointveil

#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace pointveil {

/// A job that failed. The message names the file or key, the cause and what to do.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// A wrong call: the job was refused before it began.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// What ends a whole job, rather than its work on the file at hand.
class JobError : public Error {
 public:
  using Error::Error;
};

/// A job that failed for want of a place to work in.
class CacheError : public JobError {
 public:
  using JobError::JobError;
};

/// A job that stopped because its caller asked it to.
class Interrupted : public JobError {
 public:
  using JobError::JobError;
};

/// Whether it is the CPU's or a GPU's memory that ran out.
bool is_out_of_memory(const std::exception& failure);

/// What to tell a user of any failure: never a stack trace.
std::string message_of(const std::exception& failure);

}  // namespace pointveil

#include "pointveil/core/context.h"

#include <utility>

namespace pointveil {
namespace {

thread_local Context current;

}  // namespace

const Context& context() { return current; }

ContextScope::ContextScope(const Context& scoped) : outer_(std::exchange(current, scoped)) {}

ContextScope::~ContextScope() { current = outer_; }

}  // namespace pointveil

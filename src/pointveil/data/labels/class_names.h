#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "pointveil/core/files.h"

namespace pointveil::data {

/// Names by class code.
using ClassNames = std::map<int64_t, std::string>;

/// Reads a classes.txt. Its lines are either all "code name", or names whose codes count from 0.
/// Spaces, a tab, a comma, a semicolon, a colon or a dash between spaces may part code and name.
/// Several codes may have one name.
ClassNames parse_class_names(std::string_view text);

/// Those of the classes.txt in `folder`, or none if there is no such file.
ClassNames class_names_in(const Path& folder);
/// Likewise of its parts.txt.
ClassNames part_names_in(const Path& folder);

/// What is the same for all spellings of a class's name: the case of A to Z does not matter, nor
/// whether an accent is a character of its own (NFD, as macOS writes file names) or not (NFC).
std::string class_key(std::string_view name);

/// The code itself, if it has no name.
std::string name_of(const ClassNames& names, int64_t code);

}  // namespace pointveil::data

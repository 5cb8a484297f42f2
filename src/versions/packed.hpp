#pragma once

#include "versions/version.hpp"

/// Versions that are written as one number, such as 3004009 for 3.4.9.
namespace backhaul::versions {

/// The digits that one part of the version takes in such a number.
struct Field {
  Part part;
  size_t width = 0;  ///< 0 for as many as it needs.
};

using Fields = std::vector<Field>;

/// `fields` with the width of each but the first: as the pattern gives them, as `known` shows them to be, or
/// as the zeros that pad `digits` do. Absent if none of those tells.
std::optional<Fields> measure_fields(const Fields& fields, std::string_view digits,
                                     const std::optional<Version>& known);

/// The digits of each measured field. Empty if there are too few.
Strings split_digits(const Fields& fields, std::string_view digits);

}  // namespace backhaul::versions

#pragma once

#include "campaign/records.hpp"

// The fields of OACIS's records, any of which may be missing. A wrong one is an InputError.
namespace shoal::oacis {

using campaign::Id;

/// Null if it is missing.
const Json& field_of(const Json& record, std::string_view key);
/// Nothing if it is missing or empty.
std::optional<std::string> text_in(const Json& record, std::string_view key);
/// Also a time, in seconds.
std::optional<double> number_in(const Json& record, std::string_view key);
/// No id if it is missing.
Id id_in(const Json& record, std::string_view key);
/// Its "_id", which it must have.
Id id_of(const Json& record);
double creation_time(const Json& record);
bool is_deleted(const Json& record);

/// The members with these keys that are not null.
Json::Object picked(const Json& record, const campaign::Keys& keys);

/// A stored value as its parameter has it here. It may be one that could no longer be ordered.
Json stored_value(const campaign::Parameter& parameter, const Json& value);
/// Throws unless the value can be read back from a reply that holds it.
void expect_shallow(const Json& value);

}  // namespace shoal::oacis

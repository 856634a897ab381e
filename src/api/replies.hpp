#pragma once

#include "api/source.hpp"

// What replies of all kinds share.
namespace shoal::api {

/// Replies hold users' text, and their URL may hold the token. It leaves alone what the headers say already.
void add_caution(http::Headers& headers);

bool takes_gzip(const http::Headers& request);
/// Compresses a large body if the client takes that.
void compress(http::Response& response, const http::Headers& request);

/// Lets the browser keep the reply under this tag. Returns true, with status 304, if it has it already.
bool is_unchanged(Visit& visit, std::string_view tag);

/// Has the browser save the reply under this name.
void offer_download(Visit& visit, std::string_view name);

}  // namespace shoal::api

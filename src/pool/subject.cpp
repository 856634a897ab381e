#include "pool/subject.hpp"

#include "core/error.hpp"
#include "umbridge/codec.hpp"
#include "umbridge/outline.hpp"

namespace shoal::pool {

Subject subject_of(std::string_view body) {
  const umbridge::Outline outline = umbridge::outline_of(body);
  if (!outline.name.starts_with('"')) throw InputError("the request names no model");
  Subject subject{Json::parse(outline.name).string()};
  if (!outline.config.empty()) {
    subject.config = umbridge::decode_config(Json::Object{{"config", Json::parse(outline.config)}});
  }
  return subject;
}

}  // namespace shoal::pool

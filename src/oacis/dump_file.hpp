#pragma once

#include <zlib.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "core/json.hpp"

namespace shoal::oacis {

/// One file of a MongoDB dump, gzipped or not. Whatever is wrong with it is an InputError that names it.
class DumpFile {
 public:
  enum class Piece { document, terminator, end };

  explicit DumpFile(std::filesystem::path path);

  /// Reads the four bytes with which an archive begins, and tells whether they are those.
  bool begins_archive();
  /// Reads the next BSON document, or the mark that ends a block of an archive.
  Piece next();
  std::string_view bytes() const { return document_; }
  /// The document that was read last. An ObjectId becomes its digits, a symbol its text, and a date seconds.
  Json document() const;

  /// Reads the whole file as mongoexport's, with or without --jsonArray.
  void read_export(const std::function<void(const Json&)>& visit);

  [[noreturn]] void refuse(std::string_view fault) const;
  [[noreturn]] void refuse_as_cut_short() const;

 private:
  /// Fewer only at the end.
  std::size_t read(void* into, std::size_t count);

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string document_;
};

}  // namespace shoal::oacis

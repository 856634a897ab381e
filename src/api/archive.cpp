#include "api/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <ctime>

#include "core/on_demand.hpp"

namespace shoal::api {
namespace {

constexpr OnDemandLibrary libarchive{SHOAL_ARCHIVE_SONAME, "pack files for a download"};
SHOAL_ON_DEMAND(libarchive, archive_entry_copy_pathname);
SHOAL_ON_DEMAND(libarchive, archive_entry_free);
SHOAL_ON_DEMAND(libarchive, archive_entry_new);
SHOAL_ON_DEMAND(libarchive, archive_entry_set_filetype);
SHOAL_ON_DEMAND(libarchive, archive_entry_set_mtime);
SHOAL_ON_DEMAND(libarchive, archive_entry_set_perm);
SHOAL_ON_DEMAND(libarchive, archive_entry_set_size);
SHOAL_ON_DEMAND(libarchive, archive_error_string);
SHOAL_ON_DEMAND(libarchive, archive_write_add_filter_gzip);
SHOAL_ON_DEMAND(libarchive, archive_write_close);
SHOAL_ON_DEMAND(libarchive, archive_write_data);
SHOAL_ON_DEMAND(libarchive, archive_write_free);
SHOAL_ON_DEMAND(libarchive, archive_write_header);
SHOAL_ON_DEMAND(libarchive, archive_write_new);
SHOAL_ON_DEMAND(libarchive, archive_write_open);
SHOAL_ON_DEMAND(libarchive, archive_write_set_bytes_in_last_block);
SHOAL_ON_DEMAND(libarchive, archive_write_set_format_gnutar);
SHOAL_ON_DEMAND(libarchive, archive_write_set_options);

}  // namespace

Archive::Archive(Writer write) : write_(std::move(write)), archive_(archive_write_new(), archive_write_free) {
  // No exception may pass through C.
  const auto pass_on = [](archive* /*writer*/, void* owner, const void* bytes,
                          std::size_t size) -> la_ssize_t {
    auto& self = *static_cast<Archive*>(owner);
    try {
      if (self.write_ && !self.failure_) self.write_({static_cast<const char*>(bytes), size});
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    return self.write_ ? static_cast<la_ssize_t>(size) : -1;
  };
  // GNU's format takes names as bytes, whatever their encoding.
  archive* const writer = archive_.get();
  check(archive_write_set_format_gnutar(writer) == ARCHIVE_OK &&
        archive_write_add_filter_gzip(writer) == ARCHIVE_OK &&
        archive_write_set_options(writer, "gzip:compression-level=1") == ARCHIVE_OK &&
        archive_write_set_bytes_in_last_block(writer, 1) == ARCHIVE_OK &&
        archive_write_open(writer, this, nullptr, pass_on, nullptr) == ARCHIVE_OK);
}

Archive::~Archive() {
  write_ = nullptr;  // Freeing would complete it.
}

void Archive::add(const std::string& path, const OpenFile* file) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_copy_pathname(entry.get(), path.c_str());
  archive_entry_set_filetype(entry.get(), file ? AE_IFREG : AE_IFDIR);
  archive_entry_set_perm(entry.get(), !file || (file->facts.st_mode & S_IXUSR) != 0 ? 0755 : 0644);
  archive_entry_set_size(entry.get(), file ? file->facts.st_size : 0);
  archive_entry_set_mtime(entry.get(), file ? file->facts.st_mtime : std::time(nullptr), 0);
  check(archive_write_header(archive_.get(), entry.get()) >= ARCHIVE_WARN);
  if (!file) return;
  file->copy(0, file->size(), [&](std::string_view piece) {
    check(archive_write_data(archive_.get(), piece.data(), piece.size()) == std::ssize(piece));
  });
}

void Archive::finish() {
  check(archive_write_close(archive_.get()) == ARCHIVE_OK);
}

void Archive::check(bool is_fine) {
  if (failure_) std::rethrow_exception(failure_);
  if (is_fine) return;
  const char* cause = archive_error_string(archive_.get());
  throw Error("cannot write an archive: {}", cause ? cause : "libarchive gives no cause");
}

}  // namespace shoal::api

#pragma once

// Private to this folder.
#include <list>
#include <optional>

#include "http/gate.hpp"
#include "http/listener.hpp"
#include "http/parser.hpp"
#include "http/socket_owners.hpp"
#include "http/stream.hpp"

namespace shoal::http {

class Guest;

/// What a listener shares with its connections. Nobody is ever dropped while there is room.
struct House {
  /// Drops the guests who stall while they hold more than a little memory. True if the rest fit.
  bool make_room_in_memory();
  /// Drops some guests: strangers first, then those who have idled or stalled longest. True if any went.
  bool make_room_for_connections();

  Loop& loop;
  Listener::Handler handler;
  Gate gate;
  Capacity capacity;
  SocketHolders holders;
  std::list<std::shared_ptr<Guest>> guests;  ///< Those that are open.
  std::size_t held_bytes = 0;
  SteadyClock::time_point next_sweep;
};

/// A client's connection to a listener, and the request that is on it.
class Guest final : public Stream, public Exchange {
 public:
  struct Identity {
    Address address;
    std::optional<Admission> earned;
    std::uint32_t inode = 0;  ///< Of the client's socket, if it is the owner's.
  };

  /// Whatever the others hold, a guest may hold this much.
  static constexpr std::size_t little_bytes = std::size_t{4} << 10;

  static void welcome(const std::shared_ptr<House>& house, Descriptor socket, const Identity& identity);
  Guest(std::shared_ptr<House> house, Descriptor socket, const Identity& identity);
  ~Guest() override { house_->held_bytes -= held_bytes_; }

  Request& request() override { return request_; }
  Admission admission() const override { return admission_.value_or(Admission::network); }
  const std::string& peer() override;
  void on_departure(std::function<void()> callback) override;
  void reply(int status, std::string_view body, const Headers& headers) override;
  void reply(Response&& response) override;
  bool start_stream(int status, const Headers& headers) override;
  void stream(std::string_view piece, std::function<void(bool)> taken) override;
  void break_stream() override { leave(); }

  /// From when on it may be dropped to make room: never while it waits for its reply.
  SteadyClock::time_point safe_until() const;
  std::size_t held_bytes() const { return held_bytes_; }
  /// Closes it. The caller must hold a reference.
  void leave();

 private:
  enum class Phase { header, body, handling, streaming, replying, refused };

  void on_input(std::string_view& input) override;
  void read_request(std::string_view& input);
  bool admit();
  void on_sent(std::size_t bytes) override;
  void on_end(int error) override;

  void start_reply(int status, std::string_view body, const Headers& headers);
  void continue_reply();
  void report_piece(bool taken);
  void send(int status, std::string_view body, const Headers& headers, bool keep_alive);
  void refuse(int status, const std::string& type, const std::string& message, const Headers& headers = {});
  void refuse_unreadable(Progress fault);

  void begin(Phase phase);
  void credit(std::size_t bytes);
  bool account(std::size_t unread);

  std::shared_ptr<House> house_;
  std::optional<std::list<std::shared_ptr<Guest>>::iterator> place_;
  Identity identity_;
  std::optional<Admission> admission_;
  std::string peer_;
  Phase phase_ = Phase::header;
  bool idle_ = true;
  bool is_chunked_ = false;
  SteadyClock::time_point safe_until_;
  std::size_t held_bytes_ = 0;
  Request request_;
  Parser<Request> parser_{request_};
  std::string head_;
  std::string reply_body_;
  std::function<void()> on_departure_;
  std::function<void(bool)> on_taken_;
  Timer linger_;
};

}  // namespace shoal::http

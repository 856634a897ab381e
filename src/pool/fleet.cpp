#include "pool/fleet.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/terminal.hpp"
#include "core/text.hpp"

namespace shoal::pool {
namespace {

using namespace std::chrono_literals;
using Origin = Server::Origin;

constexpr auto review_interval = 250ms;
constexpr auto glance_interval = 5s;
/// A server that has not confirmed its end by then loses its allocation all the same.
constexpr auto ending_patience = 10s;

void tell(std::vector<Verdict>& listeners, const std::optional<std::string>& failure) {
  for (const Verdict& listener : std::exchange(listeners, {})) listener(failure);
}

}  // namespace

Fleet::Fleet(http::Loop& loop, const PoolOptions& options, Employer& employer)
    : loop_(loop),
      options_(options),
      employer_(employer),
      scaler_({*options.min_servers, *options.max_servers, options.idle_timeout}, Clock::now()),
      review_(loop) {
  if (options.site.starts_servers()) {
    site_ = sites::make_site(loop, options.site, [this](const std::string& news) { notify(news); });
  }
  for (const std::string& text : options.urls) {
    const http::Url url = http::Url::resolve(text);
    if (has(url)) throw InputError("{} is given twice", url.text());
    by_url_[url.text()] = add(sites::launcher_at(url), Origin::listed).id;
  }
}

void Fleet::start(Verdict on_started) {
  on_started_ = std::move(on_started);
  urls_awaited_ = options_.urls.size();
  starts_awaited_ = *options_.servers;
  for (std::size_t i = 0; i < starts_awaited_; ++i) grow();
  if (servers_.empty()) loop_.post([this] { std::exchange(on_started_, nullptr)(std::nullopt); });
  review_.after(review_interval, [this] { review(); });
}

void Fleet::stop() {
  review_.cancel();
  for (const auto& [id, server] : servers_) server.supervisor->stop();
}

Server& Fleet::add(sites::Launcher launcher, Origin origin) {
  Server& server = servers_.emplace(next_id_, Server{.id = next_id_, .origin = origin}).first->second;
  ++next_id_;
  Supervisor::Events events{.on_up = [this, &server] { on_up(server); },
                            .on_down = [this, &server] { on_down(server); },
                            .on_usage = [this, &server] { employer_.on_usage(server); },
                            .notify = [this](const std::string& news) { notify(news); }};
  server.supervisor = std::make_unique<Supervisor>(loop_, std::move(launcher), std::move(events));
  server.supervisor->start();
  return server;
}

Server& Fleet::grow() {
  return add(site_->add_launcher(), Origin::started);
}

void Fleet::on_up(Server& server) {
  if (const auto objection = objection_to(server)) return dismiss(server, *objection);
  if (up_.empty()) models_ = server.supervisor->offer().models;
  if (up_.insert(server.id).second) server.idle_since = Clock::now();
  given_up_.erase(server.id);
  if (!server.draining) employer_.on_up(server);
  if (!server.joiners.empty()) notify(server.supervisor->name() + " has joined");
  tell(server.joiners, std::nullopt);
  count_towards_start(server);
}

std::optional<std::string> Fleet::objection_to(const Server& joiner) const {
  if (joiner.joiners.empty()) return std::nullopt;
  const Offer& offer = joiner.supervisor->offer();
  if (offer.balancer_id == own_id_) return "a balancer cannot join itself";
  std::vector<std::string> wanted = options_.models;
  if (wanted.empty() && !up_.empty()) wanted = *models_;
  for (const std::string& model : wanted) {
    if (std::ranges::find(offer.models, model) != offer.models.end()) continue;
    return fmt::format("{} lacks the pool's model \"{}\"; it has: {}", joiner.supervisor->name(), model,
                       fmt::join(offer.models, ", "));
  }
  return std::nullopt;
}

void Fleet::on_down(Server& server) {
  const Supervisor& supervisor = *server.supervisor;
  losses_ += up_.erase(server.id);
  // A server that joined is forgotten, since nobody may come to say that it has left.
  const bool over = server.draining || server.successor ||
                    (server.origin == Origin::joined && (!server.has_reported || supervisor.given_up()));
  if (supervisor.given_up() && !over) given_up_.insert(server.id);
  count_towards_start(server);
  // One refusal hits every task of an array.
  if (supervisor.refused() && !on_started_ && Clock::now() >= next_refusal_news_) {
    next_refusal_news_ = Clock::now() + 1min;
    notify(supervisor.failure());
  }
  employer_.on_down(server);
  if (over) dismiss(server, supervisor.failure());
}

void Fleet::count_towards_start(Server& server) {
  const bool first_report = !std::exchange(server.has_reported, true);
  if (!on_started_ || server.origin == Origin::joined) return;
  const bool up = server.supervisor->up();
  bool failed = false;
  if (server.origin == Origin::listed) {
    failed = first_report && !up;
    urls_awaited_ -= first_report ? 1 : 0;
  } else if (up) {
    starts_awaited_ = 0;
  } else if (first_report && starts_awaited_ > 0) {
    failed = --starts_awaited_ == 0;
  }
  if (failed) {
    next_refusal_news_ = TimePoint::max();
    std::exchange(on_started_, nullptr)(server.supervisor->failure());
  } else if (urls_awaited_ == 0 && starts_awaited_ == 0) {
    std::exchange(on_started_, nullptr)(std::nullopt);
  }
}

void Fleet::join(const http::Url& url, const std::string& own_id, Verdict done) {
  own_id_ = own_id;
  if (has(url)) {
    Server& known = servers_.at(by_url_.at(url.text()));
    if (known.draining) return done(fmt::format("{} is still leaving", url.text()));
    if (!known.has_reported) return known.joiners.push_back(std::move(done));
    if (known.supervisor->up() && known.supervisor->url().prefix == url.prefix) return done(std::nullopt);
    if (known.busy_slots > 0) return done(fmt::format("{} is at work under another token", url.text()));
    dismiss(known, {});
  }
  if (servers_.size() >= max_servers)
    return done(fmt::format("the pool has {} servers already", max_servers));
  Server& server = add(sites::launcher_at(url), Origin::joined);
  by_url_[url.text()] = server.id;
  server.joiners.push_back(std::move(done));
}

void Fleet::leave(const http::Url& url, Verdict done) {
  Server& server = servers_.at(by_url_.at(url.text()));
  server.leavers.push_back(std::move(done));
  drain(server);
}

void Fleet::drain(Server& server) {
  server.draining = true;
  employer_.on_draining(server);
  dismiss_if_drained(server);
}

void Fleet::dismiss_if_drained(Server& server) {
  if (server.draining && server.busy_slots == 0) dismiss(server, "it was told to leave");
}

void Fleet::dismiss(Server& server, const std::string& why) {
  auto removed = servers_.extract(server.id);
  up_.erase(server.id);
  given_up_.erase(server.id);
  if (server.origin != Origin::started) by_url_.erase(server.supervisor->name());
  server.supervisor->stop();
  employer_.on_dismissed(server);
  if (server.origin == Origin::listed && !server.has_reported && on_started_) {
    std::exchange(on_started_, nullptr)(server.supervisor->name() + " left before it had answered");
  }
  if (!server.leavers.empty()) notify(server.supervisor->name() + " has left");
  tell(server.joiners, why);
  tell(server.leavers, std::nullopt);
  // It may be the caller, and its destructor would wait for the server's end.
  ending_.push_back({std::move(server.supervisor), Clock::now()});
}

Server* Fleet::next_up() {
  if (up_.empty()) return nullptr;
  const auto next = up_.upper_bound(last_asked_);
  last_asked_ = next == up_.end() ? *up_.begin() : *next;
  return &servers_.at(last_asked_);
}

void Fleet::review() {
  const TimePoint now = Clock::now();
  std::erase_if(ending_, [&](const Ending& each) {
    return each.supervisor->gone() || now - each.since > ending_patience;
  });
  for (auto& [id, server] : servers_) look_after(server, now);
  if (site_ && !on_started_) {
    for (auto next = servers_.begin(); next != servers_.end();) hand_over((next++)->second, now);
    resize(now);
  }
  review_.after(review_interval, [this] { review(); });
}

/// Nobody reports the death of a server that shoal did not start, or of one that its job script outlives.
void Fleet::look_after(Server& server, TimePoint now) {
  if (server.origin == Origin::started && options_.site.job_script.empty()) return;
  if (!server.supervisor->up() || server.busy_slots > 0) return;
  if (now - std::max(server.idle_since, server.last_glance) < glance_interval) return;
  server.last_glance = now;
  employer_.on_resting(server);  // A server with one thread serves one connection at a time.
  server.supervisor->glance();
}

void Fleet::hand_over(Server& server, TimePoint now) {
  const Supervisor& supervisor = *server.supervisor;
  if (!supervisor.expiry() || server.draining) return;
  const auto plan =
      dispatch::plan_handover(supervisor.began(), *supervisor.expiry(), employer_.longest_solve());
  if (now >= plan.replace && !server.successor) {
    const Server& successor = grow();
    server.successor = successor.id;
    notify(fmt::format("{} nears its time limit, and {} will take over", supervisor.name(),
                       successor.supervisor->name()));
  }
  if (now >= plan.drain || (server.successor && up_.contains(*server.successor))) drain(server);
}

void Fleet::resize(TimePoint now) {
  std::vector<Server*> counted;
  std::vector<dispatch::Member> members;
  for (auto& [id, server] : servers_) {
    if (server.origin != Origin::started || server.draining || server.successor) continue;
    counted.push_back(&server);
    members.push_back({server.supervisor->up(), server.busy_slots > 0, server.idle_since});
  }
  const auto [add, release] = scaler_.decide(now, employer_.waiting(), members);
  for (std::size_t i = 0; i < add; ++i) grow();
  for (const std::size_t index : release) drain(*counted[index]);
  if (const std::size_t size = members.size() + add - release.size(); size != members.size()) {
    notify(fmt::format("{} to {}", add > 0 ? "growing" : "shrinking", shoal::counted(size, "server")));
  }
}

void Fleet::notify(const std::string& news) const {
  const std::string text = options_.name.empty() ? news : fmt::format("pool {}: {}", options_.name, news);
  if (options_.notify) return options_.notify(text);
  print_note("shoal: " + text);
}

}  // namespace shoal::pool

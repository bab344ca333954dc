//! The protocols that come with the crate, carrying types of the user's own.

use std::sync::Arc;

use agentdsl::prelude::*;
use agentdsl::protocols::{contract_net, request, subscription};

use super::{Do, only, settle, sorted, visit};
use crate::world::{Log, on_both};

/// It has neither `Debug` nor `Eq`.
#[derive(Clone, PartialEq)]
struct Root(f64);

agent! {
    struct Client { log: Log, asked: u64 = 0 }
    plays request::Client<Root, f64>;
    plays request::Client<String, usize>;

    on question: Root => {
        self.asked += 1;
        let form = only(query!(f if enabled request::Ask::<Root, f64>(f)));
        self.emit(form.id(self.asked).question(question))?;
    }
    on word: String => {
        let form = only(query!(f if enabled request::Ask::<String, usize>(f)));
        self.emit(form.id(1).question(word))?;
    }
    on received request::Reply::<Root, f64> { answer, .. } => self.log.say(answer),
    on received it @ request::Decline::<Root, f64> { .. } => self.log.say(it.reason),
    on received request::Reply::<String, usize> { answer, .. } => self.log.say(format!("{answer} letters")),
}

agent! {
    struct Calculator;
    plays request::Server<Root, f64>;

    on enabled request::Reply(form) if form.question.0 >= 0.0 => {
        let root = form.question.0.sqrt();
        self.emit(form.answer(root))?;
    }
    on enabled request::Decline(form) => self.emit(form.reason("negative"))?,
    on Do(act): Do<Calculator> => act(self),
}

agent! {
    struct Counter;
    plays request::Server<String, usize>;

    on enabled request::Reply(form) => { let letters = form.question.len(); self.emit(form.answer(letters))?; }
}

#[test]
fn requests_of_two_types_are_answered_or_declined() {
    on_both(|world| {
        let log = Log::default();
        let client = world.spawn("client", Client::new(log.clone()));
        let calculator = world.spawn("calculator", Calculator::new());
        let casting =
            Space::<request::Protocol<Root, f64>>::new("roots").cast(request::Client, &client);
        casting.cast(request::Server, &calculator).open().unwrap();
        let casting =
            Space::<request::Protocol<String, usize>>::new("words").cast(request::Client, &client);
        casting.cast(request::Server, &world.spawn("counter", Counter::new())).open().unwrap();

        client.send(Root(6.25)).unwrap();
        client.send(Root(-1.0)).unwrap();
        client.send("four".to_owned()).unwrap();
        settle(world);
        assert_eq!(sorted(log.take().split(", ")), ["2.5", "4 letters", "negative"]);
        assert_eq!(visit(world, &calculator, |it| it.open_enactments(request::Server)), 0);
    });
}

#[derive(Clone, PartialEq)]
struct Job(&'static str);

agent! {
    struct Manager { log: Log }
    plays contract_net::Manager<Job, u32, Vec<u8>>;

    on job: Job => {
        for form in query!(f if enabled contract_net::Call(f)) {
            self.emit(form.id(1).task(job.clone()))?;
        }
        self.sleep(secs(1)).await;
        for form in query!(f if enabled contract_net::Accept(f), f.offer < 10) {
            self.emit(form)?;
        }
        for form in query!(f if enabled contract_net::Reject(f)) {
            self.emit(form)?;
        }
    }
    on received contract_net::Done { work, .. } from who => self.log.say(format!("{who} made {work:?}")),
    on received contract_net::Failed { reason, .. } from who => self.log.say(format!("{who} {reason}")),
    on Do(act): Do<Manager> => act(self),
}

agent! {
    struct Bidder { log: Log, offer: Option<u32> }
    plays contract_net::Bidder<Job, u32, Vec<u8>>;

    on enabled contract_net::Bid(form) if let Some(offer) = self.offer => self.emit(form.offer(offer))?,
    on enabled contract_net::Refuse(form) if self.name() != "silent" => self.emit(form)?,
    on enabled contract_net::Done(form) if self.name() == "able" => self.emit(form.work(vec![1]))?,
    on enabled contract_net::Failed(form) => self.emit(form.reason("gave up"))?,
    on received contract_net::Reject { task, .. } => self.log.say(format!("{} lost {}", self.name(), task.0)),
}

#[test]
fn in_a_contract_net_everyone_hears_back_and_only_silence_is_kept() {
    on_both(|world| {
        let log = Log::default();
        let manager = world.spawn("manager", Manager::new(log.clone()));
        let offers = [
            ("able", Some(1)),
            ("rash", Some(2)),
            ("dear", Some(50)),
            ("busy", None),
            ("silent", None),
        ];
        let bidders =
            offers.map(|(name, offer)| world.spawn(name, Bidder::new(log.clone(), offer)));
        let casting = Space::new("site").cast(contract_net::Manager, &manager);
        let _: Space<contract_net::Protocol<Job, u32, Vec<u8>>> =
            casting.cast_all(contract_net::Bidder, &bidders).open().unwrap();
        manager.send(Job("wall")).unwrap();
        world.pass(secs(2));
        assert_eq!(
            sorted(log.take().split(", ")),
            [
                "able made [1]",
                "busy lost wall",
                "dear lost wall",
                "rash gave up",
                "silent lost wall"
            ]
        );
        assert_eq!(visit(world, &manager, |it| it.open_enactments(contract_net::Manager)), 1);
    });
}

/// Its count says how many copies are being kept.
type News = Arc<()>;

agent! {
    struct Reader { numbers: Vec<u64> = Vec::new(), ended: bool = false }
    plays subscription::Subscriber<char, News>;

    on enabled subscription::Subscribe(form) => self.emit(form.id(1).topic('t'))?,
    on received subscription::Update { number, .. } => self.numbers.push(number),
    on received subscription::End { id, .. } => {
        self.ended = true;
        self.drop_enactment(subscription::Subscriber, id);
    }
    on Do(act): Do<Reader> => act(self),

    fn unsubscribe(&mut self) -> Result<(), Failure> {
        self.emit(only(query!(f if enabled subscription::Cancel(f))))
    }
}

agent! {
    struct Press;
    plays subscription::Publisher<char, News>;

    on received subscription::Cancel { id, .. } => {
        self.emit(only(query!(f if enabled subscription::End(f), f.id == id)))?;
    }
    on Do(act): Do<Press> => act(self),

    fn publish(&mut self, number: u64, news: &News) -> usize {
        let forms = query!(f if enabled subscription::Update(f), f.topic == 't');
        forms.map(|form| self.emit(form.number(number).news(news.clone())).unwrap()).count()
    }
}

#[test]
fn a_long_subscription_keeps_no_history_and_ends_when_cancelled() {
    on_both(|world| {
        let (reader, press) =
            (world.spawn("reader", Reader::new()), world.spawn("press", Press::new()));
        Space::<subscription::Protocol<char, News>>::new("news")
            .cast(subscription::Subscriber, &reader)
            .cast(subscription::Publisher, &press)
            .open()
            .unwrap();
        settle(world);
        let news = News::default();
        let copy = news.clone();
        let sent: usize =
            visit(world, &press, move |it| (0..1000).map(|n| it.publish(n, &copy)).sum());
        assert_eq!(sent, 1000);
        assert!(visit(world, &reader, |it| it.numbers.iter().copied().eq(0..1000)));
        assert!(Arc::strong_count(&news) <= 5, "{} are kept", Arc::strong_count(&news) - 1);

        visit(world, &reader, |it| it.unsubscribe()).unwrap();
        assert!(visit(world, &reader, |it| it.ended));
        assert_eq!(Arc::strong_count(&news), 1);
        assert_eq!(visit(world, &press, move |it| it.publish(1000, &news)), 0);
        assert_eq!(visit(world, &press, |it| it.open_enactments(subscription::Publisher)), 0);
        assert_eq!(visit(world, &reader, |it| it.open_enactments(subscription::Subscriber)), 0);
    });
}

/* A floating panel with a web view, through the Objective-C runtime.
 *
 * On arm64 objc_msgSend is not variadic: each call casts it to the method's exact type. Nothing
 * here returns a struct, which on x86-64 would need objc_msgSend_stret. */
#include "client/web/viewer.h"

#include <assert.h>
#include <objc/message.h>
#include <objc/runtime.h>

#include "client/web/site.h"

#if __has_warning("-Wcast-function-type-mismatch")
#pragma clang diagnostic ignored "-Wcast-function-type-mismatch"
#endif

typedef struct {
    double x, y;
} CocoaPoint;

typedef struct {
    double width, height;
} CocoaSize;

typedef struct {
    CocoaPoint origin;
    CocoaSize size;
} CocoaRect;

/* AppKit's values. */
constexpr int ACTIVATION_POLICY_ACCESSORY = 1; /* no Dock icon and no menu bar */
constexpr int BACKING_STORE_BUFFERED = 2;
constexpr int EVENT_TYPE_APPLICATION_DEFINED = 15;
constexpr int STYLE_TITLED = 1 << 0;
constexpr int STYLE_CLOSABLE = 1 << 1;
constexpr int STYLE_RESIZABLE = 1 << 3;
constexpr int STYLE_UTILITY_WINDOW = 1 << 4;
constexpr int STYLE_NONACTIVATING_PANEL = 1 << 7;
constexpr int BEHAVIOR_CAN_JOIN_ALL_SPACES = 1 << 0;
constexpr int BEHAVIOR_FULL_SCREEN_AUXILIARY = 1 << 8;

static const CocoaRect first_frame = {{0, 0}, {320, 400}};
static const CocoaSize least_size = {240, 120};

/* A program without a bundle has its Info.plist in this section. App Transport Security refuses
 * plain HTTP without these keys, since macOS 14 even to an IP address. */
#define INFO_PLIST \
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" \
    "<plist version=\"1.0\"><dict>\n" \
    "<key>CFBundleIdentifier</key><string>local.gpuproc.window</string>\n" \
    "<key>CFBundleName</key><string>gpuproc</string>\n" \
    "<key>NSHighResolutionCapable</key><true/>\n" \
    "<key>NSAppTransportSecurity</key><dict>\n" \
    "<key>NSAllowsLocalNetworking</key><true/>\n" \
    "<key>NSAllowsArbitraryLoadsInWebContent</key><true/>\n" \
    "</dict></dict></plist>\n"
#if __has_warning("-Wunterminated-string-initialization")
#pragma clang diagnostic ignored "-Wunterminated-string-initialization"
#endif
[[gnu::used, gnu::section("__TEXT,__info_plist")]]
static const char info_plist[sizeof INFO_PLIST - 1] = INFO_PLIST;

/* Classes are found by name, and the linker drops a framework from which no symbol is used. */
extern id NSApp;
extern struct objc_object *const WKErrorDomain;
[[gnu::used]] static const void *const keep_webkit = &WKErrorDomain;

/* For the delegate, whose methods take no context. */
static const char *page_link;
static Failure *load_failure;

#define SEND(result, ...) ((result (*)(__VA_ARGS__))objc_msgSend)

static id class_named(const char *name) {
    return (id)objc_getRequiredClass(name);
}

static id get(id object, const char *selector) {
    return SEND(id, id, SEL)(object, sel_registerName(selector));
}

static id get_with(id object, const char *selector, id argument) {
    return SEND(id, id, SEL, id)(object, sel_registerName(selector), argument);
}

static void tell(id object, const char *selector) {
    SEND(void, id, SEL)(object, sel_registerName(selector));
}

static void set_object(id object, const char *selector, id value) {
    SEND(void, id, SEL, id)(object, sel_registerName(selector), value);
}

static void set_flag(id object, const char *selector, BOOL value) {
    SEND(void, id, SEL, BOOL)(object, sel_registerName(selector), value);
}

static id string(const char *text) {
    return SEND(id, id, SEL, const char *)(class_named("NSString"),
                                           sel_registerName("stringWithUTF8String:"), text);
}

/* `stop:` takes effect only after the next event, so it is given one. */
static void stop_application() {
    set_object(NSApp, "stop:", nil);
    SEL make_event = sel_registerName("otherEventWithType:location:modifierFlags:timestamp:"
                                      "windowNumber:context:subtype:data1:data2:");
    id event = SEND(id, id, SEL, unsigned long, CocoaPoint, unsigned long, double, long, id, short,
                    long, long)(class_named("NSEvent"), make_event, EVENT_TYPE_APPLICATION_DEFINED,
                                (CocoaPoint){0, 0}, 0, 0, 0, nil, 0, 0, 0);
    SEND(void, id, SEL, id, BOOL)(NSApp, sel_registerName("postEvent:atStart:"), event, YES);
}

static void window_will_close(id, SEL, id) {
    stop_application();
}

static void load_failed(id, SEL, id, id, id error) {
    const char *reason = SEND(const char *, id, SEL)(get(error, "localizedDescription"),
                                                     sel_registerName("UTF8String"));
    failure_set(load_failure, EXIT_FAILED,
                "the window cannot load its page: %s `gpuprocctl serve` shows it in a browser",
                reason ? reason : "no reason was given.");
    stop_application();
}

static void load_page(id view) {
    id url = get_with(class_named("NSURL"), "URLWithString:", string(page_link));
    get_with(view, "loadRequest:", get_with(class_named("NSURLRequest"), "requestWithURL:", url));
}

/* macOS may end a web view's processes when memory is short, as it is under a large model. A plain
 * `reload` would lack the token, which the page takes out of its address. */
static void content_ended(id, SEL, id view) {
    load_page(view);
}

static id make_delegate() {
    Class class = objc_allocateClassPair(objc_getRequiredClass("NSObject"), "GpuprocDelegate", 0);
    assert(class); /* Only a name that is taken fails. */
    class_addMethod(class, sel_registerName("windowWillClose:"), (IMP)window_will_close, "v@:@");
    class_addMethod(class, sel_registerName("webView:didFailProvisionalNavigation:withError:"),
                    (IMP)load_failed, "v@:@@@");
    class_addMethod(class, sel_registerName("webViewWebContentProcessDidTerminate:"),
                    (IMP)content_ended, "v@:@");
    objc_registerClassPair(class);
    return get((id)class, "new");
}

static id make_view(id delegate) {
    /* Nothing of the page, the token included, reaches the disk. */
    id configuration = get(class_named("WKWebViewConfiguration"), "new");
    set_object(configuration, "setWebsiteDataStore:",
               get(class_named("WKWebsiteDataStore"), "nonPersistentDataStore"));
    id view = SEND(id, id, SEL, CocoaRect, id)(get(class_named("WKWebView"), "alloc"),
                                               sel_registerName("initWithFrame:configuration:"),
                                               first_frame, configuration);
    set_object(view, "setNavigationDelegate:", delegate);
    load_page(view);
    return view;
}

static void show_panel(id view, id delegate) {
    id panel = SEND(id, id, SEL, CocoaRect, unsigned long, unsigned long, BOOL)(
        get(class_named("NSPanel"), "alloc"),
        sel_registerName("initWithContentRect:styleMask:backing:defer:"), first_frame,
        STYLE_TITLED | STYLE_CLOSABLE | STYLE_RESIZABLE | STYLE_UTILITY_WINDOW |
            STYLE_NONACTIVATING_PANEL,
        BACKING_STORE_BUFFERED, NO);
    set_object(panel, "setTitle:", string("gpuproc"));
    set_object(panel, "setDelegate:", delegate);
    set_object(panel, "setContentView:", view);
    set_flag(panel, "setFloatingPanel:", YES);
    set_flag(panel, "setHidesOnDeactivate:", NO);
    SEND(void, id, SEL,
         unsigned long)(panel, sel_registerName("setCollectionBehavior:"),
                        BEHAVIOR_CAN_JOIN_ALL_SPACES | BEHAVIOR_FULL_SCREEN_AUXILIARY);
    SEND(void, id, SEL, CocoaSize)(panel, sel_registerName("setContentMinSize:"), least_size);
    tell(panel, "center");
    SEND(BOOL, id, SEL, id)(panel, sel_registerName("setFrameAutosaveName:"), string("panel"));
    tell(panel, "orderFrontRegardless");
}

/* AppKit would take the word `window` on the command line for a document to open. The value is a
 * string, not a boolean. */
static void ignore_arguments() {
    id settings = SEND(id, id, SEL, id, id)(class_named("NSDictionary"),
                                            sel_registerName("dictionaryWithObject:forKey:"),
                                            string("NO"), string("NSTreatUnknownArgumentsAsOpen"));
    set_object(get(class_named("NSUserDefaults"), "standardUserDefaults"),
               "registerDefaults:", settings);
}

/* The delegate, the view and the panel last as long as the program. */
bool viewer_show(const char *link, Failure *failure) {
    /* Ctrl-C may simply end the program: a private daemon ends with it. */
    site_release_signals();
    failure->status = EXIT_DONE;
    page_link = link;
    load_failure = failure;
    id pool = get(class_named("NSAutoreleasePool"), "new");
    ignore_arguments();
    get(class_named("NSApplication"), "sharedApplication");
    if (get(class_named("NSScreen"), "mainScreen")) {
        SEND(BOOL, id, SEL, long)(NSApp, sel_registerName("setActivationPolicy:"),
                                  ACTIVATION_POLICY_ACCESSORY);
        id delegate = make_delegate();
        show_panel(make_view(delegate), delegate);
        tell(NSApp, "run");
    } else {
        failure_set(failure, EXIT_FAILED,
                    "there is no screen to show a window on; try `gpuprocctl top` or `serve`");
    }
    tell(pool, "drain");
    page_link = nullptr;
    load_failure = nullptr;
    return failure->status == EXIT_DONE;
}
